package io.github.commskit.internal.process;

import io.github.commskit.FailureKind;
import java.util.List;
import java.util.Set;

/** How a process ended. */
public record ExitStatus(int waitStatus) {
  private static final List<String> SIGNALS =
      List.of(
          "SIGHUP", "SIGINT", "SIGQUIT", "SIGILL", "SIGTRAP", "SIGABRT", "SIGBUS", "SIGFPE",
          "SIGKILL", "SIGUSR1", "SIGSEGV", "SIGUSR2", "SIGPIPE", "SIGALRM", "SIGTERM");

  /**
   * SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE and SIGSEGV: those that a program brings on itself.
   */
  private static final Set<Integer> FAULTS = Set.of(4, 5, 6, 7, 8, 11);

  /** SIGHUP, SIGINT, SIGKILL and SIGTERM, with which a wrapper script may end its process group. */
  private static final Set<Integer> SENT_ON_PURPOSE = Set.of(1, 2, 9, 15);

  private static final int SIGTRAP = 5;
  private static final int SIGABRT = 6;
  private static final int SHELL_SIGNAL_BASE = 128;

  public static String signalName(int number) {
    return number >= 1 && number <= SIGNALS.size() ? SIGNALS.get(number - 1) : "signal " + number;
  }

  public boolean isSuccess() {
    return waitStatus == 0;
  }

  public boolean isSignal() {
    return (waitStatus & 0x7f) != 0;
  }

  /** The status that a shell gives for it. */
  public int code() {
    return isSignal() ? SHELL_SIGNAL_BASE + (waitStatus & 0x7f) : (waitStatus >> 8) & 0xff;
  }

  /** The signal that ended it, or that a wrapper script's status stands for; else 0. */
  public int signal() {
    int passedOn = code() - SHELL_SIGNAL_BASE;
    return isSignal() || (passedOn >= 1 && passedOn <= SIGNALS.size()) ? passedOn : 0;
  }

  /** Whether it died of its own error, which no way of shutting down explains. */
  public boolean isFault() {
    return FAULTS.contains(signal());
  }

  public boolean maySignalShutdown() {
    return SENT_ON_PURPOSE.contains(signal());
  }

  /** The kind of failure that it is, where it is one. */
  public FailureKind kind() {
    return signal() == 0 ? FailureKind.EXIT : FailureKind.CRASH;
  }

  /**
   * A fault that the processor has raised. A program may abort on purpose, as a death test does.
   */
  public boolean isMemoryFault() {
    return isFault() && signal() != SIGABRT && signal() != SIGTRAP;
  }

  @Override
  public String toString() {
    if (isSignal()) {
      return "crashed with " + signalName(signal());
    }
    return "exited with status "
        + code()
        + (signal() == 0 ? "" : " (a shell's status for " + signalName(signal()) + ")");
  }
}
