package io.github.commskit.stacks.internal.net;

import io.github.commskit.rank.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The process's one network thread, which serves listeners while the rank is idle. Its monitor
 * guards all network state: handlers run with it held, and other threads hold it except in {@link
 * #await}.
 */
public final class EventLoop implements Closeable {
  private static final long RESPONSE_MILLIS = 30_000;

  /** What a channel's readiness is reported to. */
  interface Handler {
    void ready();
  }

  /** A task that is due at some time. */
  public final class Timer implements Comparable<Timer> {
    private final long dueNanos;
    private final long sequence = timersMade++;
    private final Runnable task;

    private Timer(long dueNanos, Runnable task) {
      this.dueNanos = dueNanos;
      this.task = task;
    }

    public void cancel() {
      timers.remove(this);
    }

    @Override
    public int compareTo(Timer other) {
      int order = Long.signum(dueNanos - other.dueNanos);
      return order != 0 ? order : Long.compare(sequence, other.sequence);
    }
  }

  private final Selector selector;
  private final NavigableSet<Timer> timers = new TreeSet<>();
  private final Thread thread =
      new Thread("comms-network") {
        @Override
        public void run() {
          serve();
        }
      };
  private final Runnable wakeWaiters =
      new Runnable() {
        @Override
        public void run() {
          synchronized (EventLoop.this) {
            EventLoop.this.notifyAll();
          }
        }
      };
  private long timersMade;
  private boolean releaseWanted;
  private boolean closed;
  private @Nullable Throwable crash;

  private EventLoop(Selector selector) {
    this.selector = selector;
  }

  public static EventLoop start() throws IOException {
    EventLoop loop = new EventLoop(Selector.open());
    loop.thread.setDaemon(true);
    loop.thread.start();
    return loop;
  }

  public Timer schedule(long delayMillis, Runnable task) {
    Timer timer = new Timer(System.nanoTime() + delayMillis * 1_000_000, task);
    timers.add(timer);
    wake();
    return timer;
  }

  /** Waits until anything has happened; the caller then looks again at what it awaits. */
  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  public synchronized void await(Deadline deadline, String awaited) throws IOException {
    requireRunning();

    deadline.onAbort(wakeWaiters);
    deadline.check(awaited);
    try {
      wait(Math.max(1, deadline.remainingMillis()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + awaited);
    }
  }

  private void requireRunning() throws IOException {
    if (crash != null || closed) {
      throw new IOException(
          "the network thread has ended" + (crash == null ? "" : ": " + crash), crash);
    }
  }

  /** The JDK frees a closed channel's descriptor only at the next select. This waits for that. */
  public synchronized void awaitRelease() throws IOException {
    Deadline deadline = Deadline.afterMillis(RESPONSE_MILLIS);
    releaseWanted = true;
    wake();
    while (releaseWanted) {
      await(deadline, "closed sockets to be released");
    }
  }

  SelectionKey register(SelectableChannel channel, int interest, Handler handler)
      throws IOException {
    requireRunning();
    channel.configureBlocking(false);
    SelectionKey key = channel.register(selector, interest, handler);
    wake();
    return key;
  }

  /** Makes a select that is under way see changed interests, timers and closed channels. */
  void wake() {
    if (Thread.currentThread() != thread && !closed) {
      selector.wakeup();
    }
  }

  /** Closes a channel that is being given up anyway, so that a failure is only worth a log line. */
  void discard(Closeable channel) {
    try {
      channel.close();
    } catch (IOException e) {
      System.err.println("cannot close a socket: " + e.getMessage());
    }
    wake();
  }

  private void serve() {
    try (selector) {
      try {
        for (long pause = runRound(); pause >= 0; pause = runRound()) {
          selector.select(pause);
        }
      } finally {
        discardAll();
      }
    } catch (IOException | RuntimeException | Error e) {
      e.printStackTrace();
      synchronized (this) {
        crash = e;
        notifyAll();
      }
    }
  }

  /** Returns the milliseconds until the next timer: 0 for none, and -1 once closed. */
  private synchronized long runRound() throws IOException {
    if (releaseWanted) {
      selector.selectNow();
      releaseWanted = false;
    }
    for (SelectionKey key : selector.selectedKeys()) {
      if (key.isValid()) {
        ((Handler) key.attachment()).ready();
      }
    }
    selector.selectedKeys().clear();
    long now = System.nanoTime();
    while (!timers.isEmpty() && timers.first().dueNanos - now <= 0) {
      Timer due = timers.first();
      due.cancel();
      due.task.run();
    }
    notifyAll();
    if (closed) {
      return -1;
    }
    return timers.isEmpty() ? 0 : (timers.first().dueNanos - now) / 1_000_000 + 1;
  }

  private synchronized void discardAll() {
    closed = true;
    for (SelectionKey key : new ArrayList<>(selector.keys())) {
      discard(key.channel());
    }
  }

  /** Closes every channel and ends the thread. Locks by itself. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      wake();
      closed = true;
    }
    try {
      thread.join(RESPONSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while the network thread was ending");
    }
  }
}
