package io.github.commskit.internal.process;

import io.github.commskit.internal.time.Delay;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Part;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * The time that counts against a job's ranks. It leaves out the time in which the kit was paused,
 * or a rank had work and could not run. Only {@link #nanos} is thread-safe.
 */
public final class JobClock {
  static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

  private static final int MOST_INTERVALS = 4;
  private static final int PAUSE_PER_LOOK = 20;

  /** A look that takes longer than this shows that an agent was not running. */
  private static final Duration SLOWEST_LOOK = Duration.ofSeconds(1);

  /** A job that lost this part of the time between two looks has not run in it. */
  private static final double UNBROKEN_SHARE = 0.9;

  private final KitClock kit;
  private final Timing timing;
  private final boolean besideOthers;
  private final StallMeter<SupervisedProcess> meter = new StallMeter<>();
  private final List<Loss> losses = new ArrayList<>();
  private final AtomicLong stalledNanos = new AtomicLong();
  private Map<SupervisedProcess, Set<Integer>> lowered = Map.of();
  private long pausedNanos;
  private long unbrokenNanos;
  private int quietLooks;
  private long lookNanos;
  private long changes;
  private long computingSince;

  /** What one look has found, and how much was lost without a break until then. */
  private record Loss(long at, long nanos, long unbrokenNanos, long changesBefore) {}

  /** {@code besideOthers} lets threads that only poll give way to other jobs. */
  public JobClock(KitClock kit, Timing timing, boolean besideOthers) {
    this.kit = kit;
    this.timing = timing;
    this.besideOthers = besideOthers;
    this.pausedNanos = kit.pausedNanos();
  }

  public long nanos() {
    return kit.nanos() - stalledNanos();
  }

  long stalledNanos() {
    return stalledNanos.get();
  }

  Timing timing() {
    return timing;
  }

  /** What was lost during the last two steps, as far as the looks have shown it. */
  Delay delay() {
    long since = nanos() - 2 * timing.step().toNanos();
    List<Loss> recent = losses.stream().filter(loss -> loss.at() - since >= 0).toList();
    boolean loops = nanos() - computingSince >= timing.step().toNanos() / 2;
    return new Delay(
        Duration.ofNanos(recent.stream().mapToLong(Loss::nanos).sum()),
        longest(recent.stream()),
        longest(recent.stream().filter(loss -> !loops || loss.changesBefore() < changes)),
        timing.harmfulDelay());
  }

  private static Duration longest(Stream<Loss> losses) {
    return Duration.ofNanos(losses.mapToLong(Loss::unbrokenNanos).max().orElse(0));
  }

  /** Runs a part in which a delay does no harm, such as the start of ranks. */
  public void withNoTimers(Runnable part) {
    int before = losses.size();
    part.run();
    losses.subList(before, losses.size()).clear();
    unbrokenNanos = 0;
  }

  void look(List<SupervisedProcess> awake) {
    long start = kit.nanos();
    Map<SupervisedProcess, StallMeter.Program> programs = new HashMap<>();
    for (SupervisedProcess process : awake) {
      Observation observation = process.handle().observe(Part.SCHEDULING, Part.SOCKETS);
      programs.put(
          process,
          new StallMeter.Program(
              observation, process.node().stolenTime().toNanos(), process.pausesPolling()));
    }
    long end = kit.nanos();
    StallMeter.Reading<SupervisedProcess> reading =
        meter.next(new StallMeter.Look<>(end, programs));
    boolean slow = end - start > timing.scaled(SLOWEST_LOOK).toNanos() * (1 + awake.size() / 8);
    long stalled = Math.max(reading.stalledNanos(), slow ? end - start : 0);
    stalledNanos.addAndGet(stalled);

    long paused = kit.pausedNanos() - pausedNanos;
    pausedNanos += paused;
    boolean unbroken = slow || stalled >= UNBROKEN_SHARE * reading.intervalNanos();
    unbrokenNanos = (unbroken ? unbrokenNanos + stalled : 0) + paused;
    // Work through shared memory looks like polling, and may have needed the time that it gave up.
    long lost = paused + (lowered.isEmpty() ? stalled : reading.intervalNanos());
    losses.add(new Loss(nanos(), lost, unbrokenNanos, changes));
    if (!reading.computes()) {
      computingSince = nanos();
    }
    kit.addGivenWay(lowered.isEmpty() ? 0 : reading.pollingKernelTicks());
    lower(besideOthers ? reading.polling() : Map.of());
    quietLooks++;
    if (reading.progressed()) {
      noteChange();
    }
    lookNanos = end - start;
  }

  private void noteChange() {
    quietLooks = 0;
    changes++;
    computingSince = nanos();
  }

  boolean looksSeldom() {
    return intervalsToNextLook() > 1;
  }

  Duration timeToNextLook() {
    return timing.scaled(LOOK_INTERVAL).multipliedBy(intervalsToNextLook());
  }

  /** More for a job that is only waited out, and on a machine so busy that a look takes long. */
  private long intervalsToNextLook() {
    long forItsCost = PAUSE_PER_LOOK * lookNanos / timing.scaled(LOOK_INTERVAL).toNanos();
    return Math.min(1 + Math.max(quietLooks / 2, forItsCost), MOST_INTERVALS);
  }

  /** A thread that only polled may have work from now on. */
  void expectWork(SupervisedProcess process) {
    noteChange();
    lower(Map.of());
    meter.expectWork(process);
  }

  private void lower(Map<SupervisedProcess, Set<Integer>> polling) {
    Map<SupervisedProcess, Set<Integer>> before = lowered;
    lowered = polling;
    Stream.concat(before.keySet().stream(), polling.keySet().stream())
        .distinct()
        .filter(process -> !Objects.equals(before.get(process), polling.get(process)))
        .forEach(
            process -> process.handle().lowerPriority(polling.getOrDefault(process, Set.of())));
  }
}
