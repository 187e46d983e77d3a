package io.github.commskit.agent.internal.trace;

import io.github.commskit.wire.agent.ProcessDump;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Keeps the stack of each thread that ends its process with a status other than 0. */
final class ExitRecorder {
  private static final long EXIT_GROUP = 231;

  /** The first ends one thread. */
  private static final Set<Long> EXITS = Set.of(60L, EXIT_GROUP);

  private static final int MOST_EXITS = 16;

  private final List<Exit> latest = new ArrayList<>();

  /** Those after which another program was started, as a script does after a test that fails. */
  private final Deque<Exit> survived = new ArrayDeque<>();

  private final IntPredicate alsoAtZero;

  /** The predicate takes a pid. A server's exit can be a failure with any status. */
  ExitRecorder(IntPredicate alsoAtZero) {
    this.alsoAtZero = alsoAtZero;
  }

  private record Exit(int status, ProcessDump dump) {}

  /** Every thread of the process comes here with the same status, but only one has asked for it. */
  synchronized void onExit(Tracee thread, int waitStatus) {
    if ((waitStatus != 0
            || (alsoAtZero.test(thread.pid()) && thread.registers().call() == EXIT_GROUP))
        && (waitStatus & 0x7f) == 0
        && latest.size() < MOST_EXITS
        && EXITS.contains(thread.registers().call())) {
      latest.add(
          new Exit(
              (waitStatus >> 8) & 0xff,
              new LoadedCode(thread).dump(0, List.of(StackCopy.of(thread)), copy -> false)));
    }
  }

  synchronized void onExec() {
    latest.forEach(survived::addFirst);
    latest.clear();
    while (survived.size() > MOST_EXITS) {
      survived.removeLast();
    }
  }

  /** The likeliest cause of the program's own status comes first. */
  synchronized List<ProcessDump> exits(int status) {
    return Stream.concat(latest.stream(), survived.stream())
        .filter(exit -> exit.status() == status)
        .map(Exit::dump)
        .toList();
  }
}
