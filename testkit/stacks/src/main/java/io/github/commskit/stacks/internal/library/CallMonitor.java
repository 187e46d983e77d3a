package io.github.commskit.stacks.internal.library;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells the kit which call of the library is open when it crashes or lasts long, and which calls
 * blocked although they must not. A call that returns at once costs no system call.
 */
public final class CallMonitor implements Runnable {
  private static final String CALL = "@comms-call ";
  private static final String NOTE = "@comms-note ";
  private static final long MILLI = 1_000_000;

  /** How often the watchdog looks. It names a call that it sees twice. */
  private static final long LOOK_NANOS = 100 * MILLI;

  private static final long BLOCKED_NANOS = 250 * MILLI;

  private final SignalHandlers signals;
  private final Map<String, NativeBuffer> lines = new HashMap<>();
  private final Map<String, Long> longestNoted = new HashMap<>();
  private final File statistics;

  private @Nullable String open;
  private long calls;
  private long startNanos;
  private boolean watchdogSleeps;

  /** The thread's wait for a processor when the open call was named; -1 until then. */
  private long queuedWhenNamed = -1;

  private long namedNanos;

  /** Call it on the thread that makes all calls of the library. */
  CallMonitor(SignalHandlers signals) throws IOException {
    this.signals = signals;
    signals.adoptThisThread();
    statistics = new File("/proc/thread-self/schedstat").getCanonicalFile();
    Thread watchdog = new Thread(this, "comms-watchdog");
    watchdog.setDaemon(true);
    watchdog.start();
  }

  /** Calls a function that may block. The name is such as "the plugin's init". */
  public int call(String name, NativeFunction function, Object... arguments) {
    enter(name);
    try {
      return function.call(arguments);
    } finally {
      leave();
    }
  }

  /** Calls a function that must not block, and adds a note to the scenario if it does. */
  public int poll(String name, NativeFunction function, Object... arguments) {
    enter(name);
    int result = function.call(arguments);
    long blocked = leave();
    // Once for each call, and again only if it gets much worse.
    if (blocked > 2 * longestNoted.getOrDefault(name, 0L)) {
      longestNoted.put(name, blocked);
      System.err.println(
          NOTE + name + " blocked for " + blocked / MILLI + " ms; the ABI says that it must not");
    }
    return result;
  }

  /** Loads the library, which runs its constructors. */
  public SharedLibrary load(LibraryFile file) throws IOException {
    enter("the library's constructors");
    try {
      return file.load();
    } finally {
      leave();
    }
  }

  synchronized boolean hasOpenCall() {
    return open != null;
  }

  private synchronized void enter(String name) {
    signals.setLastLine(lineFor(name).address());
    open = name;
    calls++;
    startNanos = System.nanoTime();
    if (watchdogSleeps) {
      notifyAll();
    }
  }

  /** Returns how long the call took if it blocked, and else 0. */
  private synchronized long leave() {
    signals.setLastLine(NativeFunction.NULL);
    open = null;
    if (queuedWhenNamed < 0) {
      return 0;
    }
    long now = System.nanoTime();
    // On a busy machine a thread may just have waited for a processor. Only the time since the
    // call was named can be cleared of that.
    long ownSinceNamed = now - namedNanos - (queuedNanos() - queuedWhenNamed);
    queuedWhenNamed = -1;
    System.err.println(CALL);
    return ownSinceNamed >= BLOCKED_NANOS ? now - startNanos : 0;
  }

  private NativeBuffer lineFor(String name) {
    NativeBuffer line = lines.get(name);
    if (line == null) {
      byte[] text = (CALL + name + "\n").getBytes(StandardCharsets.UTF_8);
      line = new NativeBuffer(Long.BYTES + (long) text.length);
      line.setLong(0, text.length);
      line.write(Long.BYTES, text, 0, text.length);
      lines.put(name, line);
    }
    return line;
  }

  /** The watchdog. It has no timer while the rank is idle, or once the open call is named. */
  @Override
  public synchronized void run() {
    try {
      for (long seen = 0; ; ) {
        if (seen == calls && open != null && queuedWhenNamed < 0) {
          System.err.println(CALL + open);
          queuedWhenNamed = queuedNanos();
          namedNanos = System.nanoTime();
        }
        while (seen == calls) {
          watchdogSleeps = true;
          wait();
        }
        watchdogSleeps = false;
        seen = calls;
        long end = System.nanoTime() + LOOK_NANOS;
        for (long left = LOOK_NANOS; left > 0; left = end - System.nanoTime()) {
          wait(1 + left / MILLI);
        }
      }
    } catch (InterruptedException e) {
      System.err.println("the watchdog was interrupted, so long calls are no longer named");
    }
  }

  /** How long the calling thread has waited for a processor; 0 if the kernel does not tell. */
  private long queuedNanos() {
    try (InputStream in = new FileInputStream(statistics)) {
      String[] fields = new String(in.readNBytes(128), StandardCharsets.US_ASCII).split(" ", -1);
      return fields.length > 1 ? Long.parseLong(fields[1]) : 0;
    } catch (IOException unavailable) {
      return 0;
    }
  }
}
