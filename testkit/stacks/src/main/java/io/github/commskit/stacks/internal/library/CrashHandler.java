package io.github.commskit.stacks.internal.library;

import com.sun.jna.Callback;
import java.io.IOException;

/**
 * Lets a fault in native code end the process by its signal, as it would end a C program. The JVM
 * would write a crash report into the working directory and then abort.
 */
public final class CrashHandler implements Callback {
  /** SIGILL, SIGBUS, SIGFPE and SIGSEGV. */
  private static final int[] FAULTS = {4, 7, 8, 11};

  private static final int RLIMIT_CORE = 4;
  private static final long SIG_DFL = 0;

  private final NativeFunction signal;
  private final NativeFunction raise;

  CrashHandler(Libc libc) throws IOException {
    signal = libc.function("signal");
    raise = libc.function("raise");
  }

  /** The caller keeps this object reachable, since native code now points to it. */
  void install(Libc libc) throws IOException {
    try (NativeBuffer noCore = new NativeBuffer(2 * Long.BYTES)) {
      libc.check("setrlimit", RLIMIT_CORE, noCore);
    }
    if (Preloads.isPreloaded(Preloads.signalChaining())) {
      NativeFunction chain =
          SharedLibrary.open(Preloads.signalChaining().toString()).function("signal");
      for (int fault : FAULTS) {
        chain.callLong(fault, this);
      }
    }
  }

  /** Called by the JVM's own handler, for a fault that it did not cause. */
  public void callback(int fault) {
    signal.callLong(fault, SIG_DFL);
    raise.call(fault);
  }
}
