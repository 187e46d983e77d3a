package io.github.commskit.rank;

import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/** How long one call may take, and whether the kit has aborted it. Thread-safe. */
public final class Deadline {
  private final long millis;
  private final long startNanos = System.nanoTime();
  private volatile boolean aborted;
  private volatile @Nullable Runnable waker;

  private Deadline(long millis) {
    this.millis = millis;
  }

  public static Deadline afterMillis(long millis) {
    return new Deadline(millis);
  }

  /** The time left; 0 once it is up, which many APIs take to mean no limit. */
  public long remainingMillis() {
    return Math.max(0, millis - (System.nanoTime() - startNanos) / 1_000_000);
  }

  public boolean isAborted() {
    return aborted;
  }

  /**
   * Throws if the call was aborted or its time is up.
   *
   * @param awaited completes the sentence "timed out waiting for ..."
   */
  public void check(String awaited) throws InterruptedIOException {
    if (aborted) {
      throw new InterruptedIOException("aborted while waiting for " + awaited);
    }
    if (remainingMillis() == 0) {
      throw new InterruptedIOException("timed out after " + millis + " ms waiting for " + awaited);
    }
  }

  /**
   * Sets what wakes the call when it is aborted, in place of any earlier action. It runs on another
   * thread, or at once if the abort has come. It may run twice, and must not block.
   */
  public void onAbort(Runnable action) {
    waker = action;
    if (aborted) {
      action.run();
    }
  }

  public void abort() {
    aborted = true;
    Runnable action = waker;
    if (action != null) {
      action.run();
    }
  }
}
