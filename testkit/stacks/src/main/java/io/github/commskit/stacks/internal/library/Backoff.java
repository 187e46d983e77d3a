package io.github.commskit.stacks.internal.library;

import io.github.commskit.rank.Deadline;
import java.io.InterruptedIOException;
import java.util.concurrent.locks.LockSupport;

/** The pauses of one wait on an API that can only be polled. They grow, so no poller spins. */
public final class Backoff {
  private static final long LONGEST_NANOS = 4_000_000;

  private final Deadline deadline;
  private final String awaited;
  private long nanos = 20_000;

  public Backoff(Deadline deadline, String awaited) {
    this.deadline = deadline;
    this.awaited = awaited;
  }

  /** Throws once the deadline has passed. */
  public void pause() throws InterruptedIOException {
    deadline.check(awaited);
    LockSupport.parkNanos(nanos);
    nanos = Math.min(LONGEST_NANOS, nanos + nanos / 4);
  }
}
