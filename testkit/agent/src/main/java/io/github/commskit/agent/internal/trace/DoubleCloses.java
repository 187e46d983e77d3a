package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a socket that is closed a second time. That is harmless only until another thread has got
 * its number in between.
 */
final class DoubleCloses {
  private static final int EBADF = 9;

  /** A loop over all numbers, as before an exec, also meets those that were never open. */
  private static final int MISSES_OF_A_LOOP = 2;

  /** By process and number: where a socket that had it was closed. */
  private final Map<List<Integer>, StackCopy> closed = new HashMap<>();

  private final Map<Integer, Closes> byThread = new HashMap<>();
  private List<ProcessDump> found = List.of();

  /** One thread's closes with no other call between them. */
  private static final class Closes {
    private int misses;
    private List<ProcessDump> suspect = List.of();

    List<ProcessDump> verdict() {
      return misses < MISSES_OF_A_LOOP ? suspect : List.of();
    }
  }

  synchronized void onCall(SystemCall call) {
    if (call.number() != SystemCall.CLOSE) {
      Optional.ofNullable(byThread.remove(call.thread().id()))
          .filter(any -> found.isEmpty())
          .ifPresent(closes -> found = closes.verdict());
      return;
    }
    List<Integer> key = List.of(call.thread().pid(), (int) call.argument(0));
    String target = ProcFiles.linkIfThere("/proc/" + key.get(0) + "/fd/" + key.get(1));
    Closes closes = byThread.computeIfAbsent(call.thread().id(), id -> new Closes());
    StackCopy first = closed.remove(key);
    if (target.startsWith("socket:")) {
      closed.put(key, StackCopy.of(call.thread()));
    } else if (target.isEmpty() && first == null) {
      closes.misses += key.get(1) >= 0 ? 1 : 0;
    } else if (target.isEmpty() && first != null) {
      List<ProcessDump> both =
          Stream.of(StackCopy.of(call.thread()), first)
              .map(copy -> new LoadedCode(call.thread()).dump(0, List.of(copy), each -> false))
              .toList();
      call.atEnd(result -> suspect(closes, result == -EBADF ? both : List.of()));
    }
  }

  private synchronized void suspect(Closes closes, List<ProcessDump> both) {
    closes.suspect = closes.suspect.isEmpty() ? both : closes.suspect;
  }

  /** The thread at the second close, and that at the first; or nothing. */
  synchronized List<ProcessDump> first() {
    return Stream.concat(Stream.of(found), byThread.values().stream().map(Closes::verdict))
        .filter(both -> !both.isEmpty())
        .findFirst()
        .orElse(List.of());
  }
}
