package io.github.commskit.agent.internal.trace;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import io.github.commskit.agent.internal.os.Libc;

/** Ends one thread's wait in a system call, by a signal whose handler does nothing. */
record Wakeup(long thread) {
  /** A real-time signal that neither the C library nor the JVM uses. */
  private static final int SIGNAL = 40;

  private static final int SIGACTION_BYTES = 152;

  static {
    try (Memory action = new Memory(SIGACTION_BYTES)) {
      action.clear();
      action.setPointer(0, com.sun.jna.Function.getFunction(Platform.C_LIBRARY_NAME, "getpid"));
      Libc.sigaction(SIGNAL, action, null);
    }
  }

  static Wakeup ofThisThread() {
    return new Wakeup(Libc.pthread_self());
  }

  /** The thread must still be alive. */
  void send() {
    Libc.pthread_kill(thread, SIGNAL);
  }
}
