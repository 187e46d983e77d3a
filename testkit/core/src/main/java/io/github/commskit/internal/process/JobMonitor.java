package io.github.commskit.internal.process;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.time.Delay;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** Where a scenario's thread waits: for answers, and always also for any rank's failure. */
public final class JobMonitor {
  /** How many times its limit a wait may last while the ranks cannot run. */
  private static final int MOST_STRETCH = 20;

  private static final int PART_OF_A_WAIT = 8;
  private static final int MOST_INTERVALS = 16;
  private static final Duration NO_POLLING = Duration.ofHours(1);

  private final JobClock clock;
  private final Timeline timeline;
  private final List<SupervisedProcess> processes = new CopyOnWriteArrayList<>();
  private @Nullable Throwable firstFailure;
  private long changes;
  private long lastLookNanos = System.nanoTime();
  private long nextLookNanos = System.nanoTime() + JobClock.LOOK_INTERVAL.toNanos();

  public JobMonitor(JobClock clock, Timeline timeline) {
    this.clock = clock;
    this.timeline = timeline;
  }

  public Timing timing() {
    return clock.timing();
  }

  public Timeline timeline() {
    return timeline;
  }

  public JobClock clock() {
    return clock;
  }

  void watch(SupervisedProcess process) {
    processes.add(process);
  }

  /** Every process that the job has started, the dead ones too. */
  public List<SupervisedProcess> processes() {
    return List.copyOf(processes);
  }

  /** Says that the process is about to get something to do. */
  public void expectWork(SupervisedProcess process) {
    clock.expectWork(process);
  }

  /** The time that the job has lost of late. */
  public Delay delay() {
    look();
    return clock.delay();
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

  /**
   * Like {@link #await}, for a condition that must be polled because nothing announces it. That can
   * be costly, so a long wait does it less often.
   */
  public boolean poll(String name, Duration limit, Duration interval, BooleanSupplier condition) {
    lookIfDue();
    long start = clock.nanos();
    long deadline = start + limit.toNanos();
    long stalledBefore = clock.stalledNanos();
    while (true) {
      long seen = changesSoFar();
      long left = deadline - clock.nanos();
      throwFirstFailure();
      if (condition.getAsBoolean()) {
        throwFirstFailure();
        return true;
      } else if (left <= 0) {
        if (!lookIfStale() || deadline - clock.nanos() <= 0) {
          return false;
        }
        continue;
      }
      if (!interval.equals(NO_POLLING)) {
        // The answers to a condition's own requests must not end the pause.
        seen = changesSoFar();
      }
      long pause =
          Math.max(
              interval.toNanos(),
              Math.min(
                  (clock.nanos() - start) / PART_OF_A_WAIT, MOST_INTERVALS * interval.toNanos()));
      requireProgress(name, limit, Duration.ofNanos(clock.stalledNanos() - stalledBefore));
      sleep(name, seen, Math.min(Math.min(left, pause), nextLookNanos - System.nanoTime()));
      lookIfDue();
    }
  }

  /** For the end of a wait, since the job may have lost time after the last look. */
  private boolean lookIfStale() {
    boolean stale =
        clock.looksSeldom() && System.nanoTime() - lastLookNanos > JobClock.LOOK_INTERVAL.toNanos();
    if (stale) {
      look();
    }
    return stale;
  }

  private void lookIfDue() {
    if (System.nanoTime() - nextLookNanos >= 0) {
      look();
    }
  }

  private void look() {
    List<SupervisedProcess> awake =
        processes.stream()
            .filter(process -> !process.hasExited() && !process.wasKilled() && !process.isFrozen())
            .toList();
    try {
      clock.look(awake);
    } catch (TestAbortedException closedToUs) {
      // Its time then counts in full. A scenario that must see the rank is skipped by itself.
    }
    // The looks at a large job cost the same share of the machine as those at a small one.
    nextLookNanos = System.nanoTime() + clock.timeToNextLook().toNanos() * (1 + awake.size() / 8);
    lastLookNanos = System.nanoTime();
  }

  private void requireProgress(String name, Duration limit, Duration stalled) {
    if (stalled.compareTo(timing().start(1)) > 0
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
