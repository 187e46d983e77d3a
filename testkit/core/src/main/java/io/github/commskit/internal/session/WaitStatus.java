package io.github.commskit.internal.session;

import java.util.Map;

/** Puts a wait status into words. */
final class WaitStatus {
  private static final Map<Integer, String> SIGNALS =
      Map.ofEntries(
          Map.entry(1, "SIGHUP"),
          Map.entry(2, "SIGINT"),
          Map.entry(4, "SIGILL"),
          Map.entry(5, "SIGTRAP"),
          Map.entry(6, "SIGABRT"),
          Map.entry(7, "SIGBUS"),
          Map.entry(8, "SIGFPE"),
          Map.entry(9, "SIGKILL"),
          Map.entry(11, "SIGSEGV"),
          Map.entry(13, "SIGPIPE"),
          Map.entry(15, "SIGTERM"));
  private static final int SHELL_SIGNAL_BASE = 128;

  private WaitStatus() {}

  static String describe(int status) {
    int signal = status & 0x7f;
    if (signal != 0) {
      return "crashed with " + SIGNALS.getOrDefault(signal, "signal " + signal);
    }
    int code = (status >> 8) & 0xff;
    String passedOn = SIGNALS.get(code - SHELL_SIGNAL_BASE);
    return "exited with status "
        + code
        + (passedOn == null ? "" : " (a wrapper's word for " + passedOn + ")");
  }
}
