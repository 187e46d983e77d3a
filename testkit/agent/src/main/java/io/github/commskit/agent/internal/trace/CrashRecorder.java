package io.github.commskit.agent.internal.trace;

import io.github.commskit.wire.agent.ProcessDump;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps the stack of each thread that a signal is about to kill. */
final class CrashRecorder {
  /** SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGPIPE and SIGSYS. */
  private static final Set<Integer> FATAL = Set.of(4, 5, 6, 7, 8, 11, 13, 31);

  /** SIGCHLD, SIGURG and SIGWINCH. Untraced, a program never hears of them unless it asks. */
  private static final Set<Integer> IGNORED_BY_DEFAULT = Set.of(17, 23, 28);

  private static final int MOST_CRASHES = 16;

  private final Map<Integer, Handled> handled = new HashMap<>();
  private final List<ProcessDump> crashes = new CopyOnWriteArrayList<>();

  /** A thread's last signal that went to a handler, which may go on to end the process. */
  private record Handled(int signal, StackCopy thread) {}

  void onSignal(Tracee thread, int signal) {
    if (has(thread, "SigCgt", signal)) {
      // A handler that hands a fault on to another would hide where it happened.
      if (FATAL.contains(signal) && earlierFault(thread, 0).isEmpty()) {
        handled.put(thread.id(), new Handled(signal, StackCopy.of(thread)));
      }
    } else if (IGNORED_BY_DEFAULT.contains(signal) || has(thread, "SigIgn", signal)) {
      thread.hideInterruption();
    } else if (FATAL.contains(signal) && crashes.size() < MOST_CRASHES) {
      StackCopy fault = earlierFault(thread, signal).orElseGet(() -> StackCopy.of(thread));
      crashes.add(new LoadedCode(thread).dump(signal, List.of(fault), copy -> false));
    }
  }

  /** The fault whose handler the thread is in, or has raised that same signal again. */
  private Optional<StackCopy> earlierFault(Tracee thread, int signal) {
    return Optional.ofNullable(handled.get(thread.id()))
        .filter(earlier -> earlier.signal() == signal || has(thread, "SigBlk", earlier.signal()))
        .map(Handled::thread);
  }

  private static boolean has(Tracee thread, String set, int signal) {
    return (thread.signals(set) & Interruptions.bit(signal)) != 0;
  }

  List<ProcessDump> crashes() {
    return List.copyOf(crashes);
  }
}
