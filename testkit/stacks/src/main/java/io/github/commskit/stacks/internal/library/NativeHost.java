package io.github.commskit.stacks.internal.library;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process, made ready to run someone else's library. Keep it reachable until the end. */
public final class NativeHost {
  private final Libc libc;
  private final PrivateStreams streams;
  private final SignalHandlers signals;
  private volatile @Nullable CallMonitor calls;

  private NativeHost(Libc libc) throws IOException {
    this.libc = libc;
    streams = new PrivateStreams(libc);
    signals = new SignalHandlers(libc);
  }

  /** May restart the process, so call it before reading any input. */
  static NativeHost prepareFor(LibraryFile file) throws IOException {
    Libc libc = Libc.open();
    // A library that Debian's libfabric links would take SIGSEGV away from the JVM.
    libc.defaultVariable("IPATH_NO_BACKTRACE", "1");
    List<Path> preloads = notYetPreloaded(Preloads.runtimeBeside(file));
    if (!preloads.isEmpty() && !needsNewerRuntime(file)) {
      preloads.clear();
    }
    preloads.addAll(notYetPreloaded(List.of(Preloads.signalChaining())));
    if (!preloads.isEmpty()) {
      Preloads.restartWith(libc, preloads);
    }
    return new NativeHost(libc);
  }

  private static List<Path> notYetPreloaded(List<Path> libraries) {
    List<Path> missing = new ArrayList<>();
    for (Path library : libraries) {
      if (Preloads.canPreload(library) && !Preloads.isPreloaded(library)) {
        missing.add(library);
      }
    }
    return missing;
  }

  private static boolean needsNewerRuntime(LibraryFile file) {
    try {
      file.load();
      return false;
    } catch (IOException e) {
      return String.valueOf(e.getMessage()).contains("version `");
    }
  }

  public Libc libc() {
    return libc;
  }

  /** Call it only on the thread that calls the library. */
  public CallMonitor calls() throws IOException {
    CallMonitor monitor = calls;
    if (monitor == null) {
      monitor = new CallMonitor(signals);
      calls = monitor;
    }
    return monitor;
  }

  /** Lets SIGPIPE end the process, as in a C program. No Java socket may be used after this. */
  public void dieOfSigpipe() throws IOException {
    signals.dieOfSigpipe();
  }

  /**
   * Ends the process as a C program ends, while the JVM still runs: the library's exit handlers may
   * call the logger. They are left out if a call is still open, since they would race with it.
   */
  void exit() throws IOException {
    CallMonitor monitor = calls;
    libc.function(monitor != null && monitor.hasOpenCall() ? "_exit" : "exit").call(0);
  }

  /** Where the requests come from, in place of {@code System.in}. */
  InputStream input() throws IOException {
    return streams.input();
  }

  /** Where the answers go, in place of {@code System.out}. */
  OutputStream output() throws IOException {
    return streams.output();
  }
}
