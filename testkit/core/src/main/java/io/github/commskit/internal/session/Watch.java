package io.github.commskit.internal.session;

import static org.awaitility.Awaitility.await;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/** Where a scenario's thread waits: for answers, and always also for any rank's trouble. */
public final class Watch {
  private @Nullable Throwable trouble;

  /** Wakes the waiting thread, so that it looks at its condition again. */
  synchronized void changed() {
    notifyAll();
  }

  /** Keeps the first trouble: a {@link StackFailure} or a {@link KitException}. */
  synchronized void report(Throwable cause) {
    if (trouble == null) {
      trouble = cause;
    }
    notifyAll();
  }

  public synchronized Optional<Throwable> trouble() {
    return Optional.ofNullable(trouble);
  }

  public synchronized void throwTrouble() {
    if (trouble instanceof Error failure) {
      throw failure;
    } else if (trouble instanceof RuntimeException error) {
      throw error;
    }
  }

  /** Says whether the condition came to hold within the limit. It must take no locks. */
  public synchronized boolean await(Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      throwTrouble();
      if (condition.getAsBoolean()) {
        return true;
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new KitException("interrupted while waiting for a rank", e);
      }
    }
  }

  /** Like {@link #await}, for a condition that must be polled because nothing announces it. */
  public boolean poll(String name, Duration limit, Duration interval, BooleanSupplier condition) {
    try {
      Awaitility.await(name)
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(interval)
          .atMost(limit.compareTo(interval) > 0 ? limit : interval.plusMillis(1))
          .until(() -> trouble().isPresent() || condition.getAsBoolean());
    } catch (ConditionTimeoutException e) {
      return false;
    }
    throwTrouble();
    return true;
  }

  /** Waits for slow work of the kit's own, and leaves it behind at a rank's trouble. */
  public <T> T during(String name, Duration limit, Supplier<T> work) {
    FutureTask<T> result =
        new FutureTask<>(work::get) {
          @Override
          protected void done() {
            changed();
          }
        };
    Thread thread = new Thread(result, name);
    thread.setDaemon(true);
    thread.start();
    if (!await(limit, result::isDone)) {
      throw new KitException("waited " + Text.seconds(limit) + " in vain for " + name);
    }
    try {
      return result.get();
    } catch (ExecutionException | InterruptedException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new KitException(name + " failed: " + e, e);
    }
  }

  public synchronized void clear() {
    trouble = null;
  }
}
