package io.github.commskit.internal.observe;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.agent.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Waits until ranks have nothing left to do. A busy machine stretches the wait by itself. */
public final class IdleWaiter {
  private static final Duration INTERVAL = Duration.ofMillis(10);

  /** After a look that found work going on, since each look takes time from that work. */
  private static final Duration BUSY_INTERVAL = Duration.ofMillis(30);

  private static final Duration LIMIT = Duration.ofMillis(1500);

  private final List<SupervisedProcess> processes;
  private final int slowdown;
  private final boolean hasty;
  private final long start = System.nanoTime();
  private final List<Duration> stolenAtStart;
  private List<Command.Activity> last = List.of();
  private final List<RankProgress> progress = new ArrayList<>();

  private IdleWaiter(List<SupervisedProcess> processes, int slowdown, boolean hasty) {
    this.hasty = hasty;
    this.processes = processes;
    this.slowdown = slowdown;
    this.stolenAtStart = processes.stream().map(process -> process.node().stolenTime()).toList();
  }

  public static void await(JobMonitor monitor, List<SupervisedProcess> processes) {
    await(monitor, processes, false);
  }

  /** It also ends when no rank has run between two looks, which misses one that sleeps briefly. */
  public static void awaitBriefly(JobMonitor monitor, List<SupervisedProcess> processes) {
    await(monitor, processes, true);
  }

  private static void await(JobMonitor monitor, List<SupervisedProcess> processes, boolean hasty) {
    Timing timing = monitor.timing();
    IdleWaiter waiter =
        new IdleWaiter(
            processes.stream().filter(process -> !process.isFrozen()).toList(),
            timing.slowdown(),
            hasty);
    AtomicLong nextLook = new AtomicLong(System.nanoTime());
    monitor.poll(
        "the ranks to settle",
        timing.scaled(LIMIT),
        INTERVAL,
        () -> {
          // An answer ends a pause early, and looks in quick succession would prove nothing.
          if (System.nanoTime() - nextLook.get() < 0) {
            return false;
          }
          boolean settled = waiter.look();
          boolean busy = waiter.progress.stream().anyMatch(RankProgress::wasBusy);
          nextLook.set(System.nanoTime() + (busy ? BUSY_INTERVAL : INTERVAL).toNanos() * 9 / 10);
          return settled;
        });
  }

  private boolean look() {
    List<Command.Activity> now =
        Parallel.map(
            processes,
            process ->
                process
                    .handle()
                    .activity(last.stream().skip(processes.indexOf(process)).findFirst()));
    if (progress.isEmpty()
        || IntStream.range(0, now.size())
            .anyMatch(index -> now.get(index).descriptors() != progress.get(index).descriptors())) {
      progress.clear();
      now.forEach(activity -> progress.add(new RankProgress(activity, slowdown)));
    }
    boolean settled = true;
    for (int index = 0; index < now.size(); index++) {
      double stolen = now.get(index).busy() ? stolenShare(index) : 0;
      settled &= progress.get(index).hasSettled(now.get(index), stolen);
    }
    boolean stoodStill =
        hasty && now.equals(last) && now.stream().noneMatch(Command.Activity::busy);
    last = now;
    return settled || stoodStill;
  }

  private double stolenShare(int index) {
    Duration stolen = processes.get(index).node().stolenTime().minus(stolenAtStart.get(index));
    return (double) stolen.toNanos() / (System.nanoTime() - start);
  }
}
