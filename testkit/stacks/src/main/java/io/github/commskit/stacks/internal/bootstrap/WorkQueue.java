package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.EventLoop;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Runs a communicator's work in order, on a thread that lives only while there is some. */
final class WorkQueue {
  /** Queued work has no timeout: an abort ends it. */
  private static final long A_DAY_MILLIS = 24 * 3_600_000;

  interface Work {
    void run(Deadline deadline) throws IOException;
  }

  private final EventLoop loop;
  private final Deque<Work> waiting = new ArrayDeque<>();
  private Deadline limit = Deadline.afterMillis(0);
  private @Nullable Thread thread;
  private @Nullable Throwable failure;

  /** The loop's monitor guards this queue too. */
  WorkQueue(EventLoop loop) {
    this.loop = loop;
  }

  void add(Work work) throws IOException {
    synchronized (loop) {
      boolean start = isEmpty();
      waiting.add(work);
      if (start) {
        limit = Deadline.afterMillis(A_DAY_MILLIS);
        thread = new Thread(this::serve, "comms-queue");
        thread.setDaemon(true);
        thread.start();
      }
    }
  }

  private void serve() {
    synchronized (loop) {
      try {
        for (; !waiting.isEmpty(); waiting.remove()) {
          waiting.element().run(limit);
        }
      } catch (IOException | RuntimeException | Error e) {
        failure = e;
        waiting.clear();
      }
      loop.notifyAll();
    }
  }

  /** Throws if some work has failed. */
  boolean isEmpty() throws IOException {
    synchronized (loop) {
      if (failure != null) {
        throw new IOException("queued work has failed: " + failure.getMessage(), failure);
      }
      return waiting.isEmpty();
    }
  }

  /** Waits until the work has ended, well or badly. */
  void awaitEnd(Deadline deadline) throws IOException {
    synchronized (loop) {
      while (!waiting.isEmpty()) {
        loop.await(deadline, "the queued work");
      }
    }
  }

  /** Waits for the work, and throws if it has failed. */
  void drain(Deadline deadline) throws IOException {
    awaitEnd(deadline);
    isEmpty();
  }

  /** Ends the work and forgets its failure. The caller must not hold the loop's monitor. */
  void cancel() {
    limit.abort();
    try {
      if (thread != null) {
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    synchronized (loop) {
      failure = null;
    }
  }
}
