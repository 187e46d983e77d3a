package io.github.commskit.stacks.internal.library;

import com.sun.jna.Callback;
import com.sun.jna.Pointer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes signals act on a hosted library as they would in a C program.
 *
 * <p>A fatal one ends the process by that signal, on the thread that got it, after the open call
 * has been named; the JVM would write a crash report and abort. SIGUSR1 is survived, and interrupts
 * a system call of the thread that calls the library.
 *
 * <p>On x86-64 the handlers are machine code that makes system calls alone. A Java callback may
 * allocate, and so deadlock when malloc itself has called abort. Other processors get such a
 * callback for faults only, and it names no call.
 */
final class SignalHandlers implements Callback {
  /** SIGILL, SIGBUS, SIGFPE and SIGSEGV. */
  private static final int[] FAULTS = {4, 7, 8, 11};

  private static final int SIGABRT = 6;
  private static final int SIGUSR1 = 10;
  private static final int SIGPIPE = 13;
  private static final int RLIMIT_CORE = 4;
  private static final long SIG_DFL = 0;
  private static final int SIGACTION_BYTES = 152;
  private static final long SYS_GETTID = 186;

  // The first page has the code, and the second the data: a thread id, a pointer, and zeros.
  private static final int ON_FATAL = 0;
  private static final int ON_HARMLESS = 128;
  private static final int THREAD = 4096;
  private static final int LINE = THREAD + 8;

  private static final String ON_FATAL_CODE =
      "4189f8" // r8d = signal
          + "b8ba0000000f054189c1" // r9d = gettid()
          + "3b05ed0f0000751f" // if (r9d == THREAD
          + "488b35ec0f00004885f67413" //     && (rsi = LINE) != NULL)
          + "488b164883c608bf02000000b8010000000f05" //   write(2, rsi + 8, *rsi)
          + "4489c7488d35d20f000031d241ba08000000b80d0000000f05" // rt_sigaction(r8d, zeros, 0, 8)
          + "4489cf4489c6b8c80000000f05" // tkill(r9d, r8d)
          + "c3";

  /** The kernel gives a process's signal to its first thread, which in a JVM only waits. */
  private static final String ON_HARMLESS_CODE =
      "89fe" // esi = signal
          + "b8270000000f0589c2" // edx = getpid()
          + "b8ba0000000f0539d0750d" // if (gettid() == edx)
          + "8b3d640f0000b8c80000000f05" //   tkill(THREAD, esi)
          + "c3";

  private final Libc libc;
  private final NativeFunction signal;
  private final NativeFunction raise;
  private final @Nullable Pointer pages;

  /** The caller keeps this object reachable, since native code now points to it. */
  SignalHandlers(Libc libc) throws IOException {
    this.libc = libc;
    signal = libc.function("signal");
    raise = libc.function("raise");
    try (NativeBuffer noCore = new NativeBuffer(2 * Long.BYTES)) {
      libc.check("setrlimit", RLIMIT_CORE, noCore);
    }
    pages = MachineCode.isSupported() ? MachineCode.allocate(libc, 2) : null;
    long onHarmless = libc.address("getpid");
    if (pages != null) {
      long code = Pointer.nativeValue(pages);
      MachineCode.write(libc, code + ON_FATAL, ON_FATAL_CODE);
      MachineCode.write(libc, code + ON_HARMLESS, ON_HARMLESS_CODE);
      signal.callLong(SIGABRT, code + ON_FATAL);
      onHarmless = code + ON_HARMLESS;
    }
    // No flags, and so no SA_RESTART: the library is to see EINTR.
    try (NativeBuffer action = new NativeBuffer(SIGACTION_BYTES)) {
      action.setLong(0, onHarmless);
      libc.check("sigaction", SIGUSR1, action, NativeFunction.NULL);
    }
    chain(FAULTS);
  }

  /** The JVM ignores SIGPIPE. Java's own sockets raise it too, so use none after this. */
  void dieOfSigpipe() throws IOException {
    chain(SIGPIPE);
  }

  /** The JVM handles these signals first, and passes on those that it did not cause. */
  private void chain(int... signals) throws IOException {
    if (Preloads.isPreloaded(Preloads.signalChaining())) {
      NativeFunction chain =
          SharedLibrary.open(Preloads.signalChaining().toString()).function("signal");
      for (int number : signals) {
        chain.callLong(number, pages == null ? this : pages.share(ON_FATAL));
      }
    }
  }

  /** Marks this thread as the one that calls the library. */
  void adoptThisThread() throws IOException {
    if (pages != null) {
      pages.setInt(THREAD, libc.check("syscall", SYS_GETTID));
    }
  }

  /** Sets what a fatal signal on that thread prints: a 64-bit length and the bytes, or NULL. */
  void setLastLine(long line) {
    if (pages != null) {
      pages.setLong(LINE, line);
    }
  }

  /** The handler on other processors. */
  public void callback(int fault) {
    signal.callLong(fault, SIG_DFL);
    raise.call(fault);
  }
}
