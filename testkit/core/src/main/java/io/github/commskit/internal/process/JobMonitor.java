package io.github.commskit.internal.process;

import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** Where a scenario's thread waits: for answers, and always also for any rank's failure. */
public final class JobMonitor {
  /** How many times its limit a wait may last while the ranks cannot run. */
  private static final int MOST_STRETCH = 20;

  private static final Duration LEAST_PATIENCE = Duration.ofMinutes(1);
  private static final Duration NO_POLLING = Duration.ofHours(1);

  /**
   * Work through shared memory looks like polling, so pollers run at their usual priority for at
   * least this long, or a fifth of the wait, before they are said to hang.
   */
  private static final Duration LAST_STRETCH = Duration.ofMillis(500);

  private final JobClock clock;
  private final Timing timing;
  private final Duration leastPatience;
  private final List<SupervisedProcess> processes = new CopyOnWriteArrayList<>();
  private @Nullable Throwable firstFailure;
  private long changes;
  private long lastLookNanos = System.nanoTime();

  public JobMonitor(KitClock kit, Timing timing) {
    this(kit, timing, LEAST_PATIENCE);
  }

  JobMonitor(KitClock kit, Timing timing, Duration leastPatience) {
    this.leastPatience = leastPatience;
    this.clock = new JobClock(kit, timing);
    this.timing = timing;
  }

  public Timing timing() {
    return timing;
  }

  public JobClock clock() {
    return clock;
  }

  void watch(SupervisedProcess process) {
    processes.add(process);
    expectWork(process);
  }

  /** Every process that the job has started, the dead ones too. */
  public List<SupervisedProcess> processes() {
    return List.copyOf(processes);
  }

  /**
   * Says that the ranks are about to get something to do. Short requests cost no look, unless an
   * older request or wait is open, which must not lose the time in which the ranks cannot run.
   */
  public void expectWork() {
    expectWork(process -> true);
  }

  /** The same, when the work is for one process. */
  public void expectWork(SupervisedProcess process) {
    expectWork(process::equals);
  }

  private void expectWork(Predicate<SupervisedProcess> getsWork) {
    if (clock.isTiming()) {
      clock.expectWork(getsWork);
    } else {
      clock.forget();
      lastLookNanos = System.nanoTime();
    }
  }

  /** Wakes the waiting thread, so that it looks at its condition again. */
  public synchronized void changed() {
    changes++;
    notifyAll();
  }

  /** Keeps the first: a {@link StackFailure} or a {@link KitException}. */
  public synchronized void report(Throwable cause) {
    if (firstFailure == null) {
      firstFailure = cause;
    }
    changed();
  }

  public synchronized Optional<Throwable> firstFailure() {
    return Optional.ofNullable(firstFailure);
  }

  public synchronized void throwFirstFailure() {
    if (firstFailure instanceof Error failure) {
      throw failure;
    } else if (firstFailure instanceof RuntimeException error) {
      throw error;
    }
  }

  /** Lets the job go on after a failure that has been dealt with. An error stays. */
  public synchronized void clearFailure() {
    if (firstFailure instanceof AssertionError) {
      firstFailure = null;
    }
  }

  /** Says whether a condition, whose every change is announced, came to hold within the limit. */
  public boolean await(String name, Duration limit, BooleanSupplier condition) {
    return poll(name, limit, NO_POLLING, condition);
  }

  /** The same, with a limit that counts from the start of this stopwatch. */
  public boolean await(String name, Stopwatch since, Duration limit, BooleanSupplier condition) {
    return poll(name, since, limit, NO_POLLING, condition);
  }

  /** Like {@link #await}, for a condition that must be polled because nothing announces it. */
  public boolean poll(String name, Duration limit, Duration interval, BooleanSupplier condition) {
    if (!clock.isTiming() && System.nanoTime() - lastLookNanos > 4 * lookInterval()) {
      expectWork();
    }
    try (Stopwatch wait = clock.start()) {
      return poll(name, wait, limit, interval, condition);
    }
  }

  private boolean poll(
      String name, Stopwatch since, Duration limit, Duration interval, BooleanSupplier condition) {
    while (true) {
      if (clock.isTiming() && System.nanoTime() - lastLookNanos >= lookInterval()) {
        look(
            limit.minus(since.elapsed()).toNanos()
                <= Math.max(LAST_STRETCH.toNanos(), limit.toNanos() / 5) + lookInterval());
      }
      long seen = changesSoFar();
      long left = limit.minus(since.elapsed()).toNanos();
      throwFirstFailure();
      if (condition.getAsBoolean()) {
        throwFirstFailure();
        return true;
      } else if (left <= 0) {
        return false;
      }
      // On every pass, because the looks may all be taken by waits within the condition.
      requireProgress(name, limit, since.stalled());
      long untilLook = clock.isTiming() ? lastLookNanos + lookInterval() - System.nanoTime() : left;
      sleep(name, seen, Math.min(Math.min(left, interval.toNanos()), untilLook));
    }
  }

  /** The looks at a large job cost the same share of the machine as those at a small one. */
  private long lookInterval() {
    return timing.scaled(JobClock.LOOK_INTERVAL).toNanos() * (1 + living().size() / 8);
  }

  private List<SupervisedProcess> living() {
    return processes.stream()
        .filter(process -> !process.hasExited() && !process.wasKilled())
        .toList();
  }

  private void look(boolean nearDeadline) {
    try {
      clock.look(living(), nearDeadline);
    } catch (TestAbortedException closedToUs) {
      // Its time then counts in full. A scenario that must see the rank is skipped by itself.
    }
    lastLookNanos = System.nanoTime();
  }

  private void requireProgress(String name, Duration limit, Duration stalled) {
    if (stalled.compareTo(leastPatience) > 0
        && stalled.compareTo(limit.multipliedBy(MOST_STRETCH)) > 0) {
      throw new KitException(
          "the ranks could not run for "
              + Text.seconds(stalled)
              + " of the wait for "
              + name
              + ": they are stopped, or the machine is overloaded; lower comms.parallel or"
              + " comms.ranks");
    }
  }

  private synchronized long changesSoFar() {
    return changes;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private synchronized void sleep(String name, long seen, long nanos) {
    try {
      if (changes == seen) {
        TimeUnit.NANOSECONDS.timedWait(this, nanos);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while waiting for " + name, e);
    }
  }

  /** Waits for slow work of the kit's own, and leaves it behind at a rank's failure. */
  public <T> T during(String name, Duration limit, Supplier<T> work) {
    CompletableFuture<T> result = Background.start(work);
    CompletableFuture<T> announced = result.whenComplete((value, error) -> changed());
    if (!await(name, limit, result::isDone)) {
      throw new KitException("timed out after " + Text.seconds(limit) + ", waiting for " + name);
    }
    return Background.join(announced);
  }
}
