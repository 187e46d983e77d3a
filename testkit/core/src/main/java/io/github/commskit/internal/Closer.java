package io.github.commskit.internal;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Closes things in the reverse order of their making, all of them, and keeps the first error. */
public final class Closer implements AutoCloseable {
  private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();

  public <T extends AutoCloseable> T add(T resource) {
    open.push(resource);
    return resource;
  }

  public void onClose(Runnable action) {
    open.push(action::run);
  }

  /** Closes after a failure, and gives that failure back to be thrown. */
  public RuntimeException closeAfter(RuntimeException failure) {
    try {
      close();
    } catch (RuntimeException later) {
      failure.addSuppressed(later);
    }
    return failure;
  }

  @Override
  public synchronized void close() {
    RuntimeException first = null;
    for (AutoCloseable next = open.poll(); next != null; next = open.poll()) {
      try {
        next.close();
      } catch (Exception e) {
        if (first == null) {
          first =
              e instanceof RuntimeException unchecked
                  ? unchecked
                  : new KitException("cleaning up failed: " + e, e);
        } else if (e != first) {
          first.addSuppressed(e);
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }
}
