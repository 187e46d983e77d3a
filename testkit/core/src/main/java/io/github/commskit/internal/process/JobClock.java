package io.github.commskit.internal.process;

import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Pauses;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Part;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The time that counts against a job's ranks. It leaves out the kit's own pauses, and the time in
 * which a rank had work and could not run. Its stopwatches are thread-safe; all else is for the
 * scenario's thread.
 */
public final class JobClock {
  static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

  /** A look that takes longer than this shows that an agent was not running. */
  private static final Duration SLOWEST_LOOK = Duration.ofSeconds(1);

  private static final long FLOOD_BYTES = 64 << 10;

  /** A job that lost this part of the time between two looks has not run in it. */
  private static final double UNBROKEN_SHARE = 0.9;

  private final KitClock kit;
  private final Timing timing;
  private final long startNanos = System.nanoTime();
  private final Pauses agentPauses = new Pauses();
  private final Pauses stalls = new Pauses();
  private final Set<Stopwatch> running = ConcurrentHashMap.newKeySet();
  private final Map<SupervisedProcess, Set<Integer>> lowered = new HashMap<>();
  private @Nullable StallMeter<SupervisedProcess> meter;
  private Duration stalled = Duration.ZERO;
  private Duration currentStall = Duration.ZERO;

  JobClock(KitClock kit, Timing timing) {
    this.kit = kit;
    this.timing = timing;
  }

  /** Starts to time a request or a wait. */
  public Stopwatch start() {
    Stopwatch stopwatch = new Stopwatch(kit, running::remove);
    running.add(stopwatch);
    return stopwatch;
  }

  boolean isTiming() {
    return !running.isEmpty();
  }

  /**
   * The longest time for which the kit or an agent has stood still, within this much of the job's
   * past.
   */
  public Duration longestPause(Duration past) {
    long since = ago(past);
    return Collections.max(List.of(kit.longestPauseSince(since), agentPauses.longestSince(since)));
  }

  /** For how long in all the job could not run, for lack of a core or of an agent. */
  public Duration stalled() {
    return stalled;
  }

  /** The longest time for which it could not run without a break, within this much of its past. */
  public Duration longestStall(Duration past) {
    return stalls.longestSince(ago(past));
  }

  private long ago(Duration past) {
    long now = System.nanoTime();
    return now - Math.min(past.toNanos(), now - startNanos);
  }

  /** Takes a look during a long wait. Near its deadline no thread's priority is lowered. */
  void look(List<SupervisedProcess> processes, boolean nearDeadline) {
    List<SupervisedProcess> awake =
        processes.stream().filter(process -> !process.isFrozen()).toList();
    long printed = printedBytes(awake);
    long start = kit.nanos();
    Map<SupervisedProcess, StallMeter.Program> programs = new HashMap<>();
    long slowestAnswer = 0;
    for (SupervisedProcess process : awake) {
      long asked = kit.nanos();
      Observation observation = process.handle().observe(Part.SCHEDULING, Part.SOCKETS);
      slowestAnswer = Math.max(slowestAnswer, kit.nanos() - asked);
      programs.put(
          process, new StallMeter.Program(observation, process.node().stolenTime().toNanos()));
    }
    StallMeter.Look<SupervisedProcess> look = new StallMeter.Look<>(start, programs);
    long took = kit.nanos() - start;
    if (took > timing.scaled(SLOWEST_LOOK).toNanos() * (1 + awake.size() / 8)) {
      leaveOut(took, start + took);

      // An agent that passed on output meanwhile was held up by that, and has not paused.
      if (printedBytes(awake) - printed < FLOOD_BYTES) {
        // Several slow answers show a busy machine, and do not add up to a pause.
        agentPauses.add(System.nanoTime(), slowestAnswer);
        extendStall(took);
      }
      prioritise(Map.of());
      meter = null;
    } else if (meter == null) {
      meter = new StallMeter<>(look);
    } else {
      StallMeter.Reading<SupervisedProcess> reading = meter.next(look);
      leaveOut(reading.stalledNanos(), start);
      if (reading.stalledNanos() >= UNBROKEN_SHARE * reading.intervalNanos()) {
        extendStall(reading.stalledNanos());
      } else {
        currentStall = Duration.ZERO;
      }
      prioritise(nearDeadline ? Map.of() : reading.polling());
    }
  }

  private void extendStall(long nanos) {
    currentStall = currentStall.plusNanos(nanos);
    stalls.add(System.nanoTime(), currentStall.toNanos());
  }

  private void leaveOut(long nanos, long endNanos) {
    stalled = stalled.plusNanos(nanos);
    running.forEach(stopwatch -> stopwatch.leaveOut(nanos, endNanos));
  }

  private static long printedBytes(List<SupervisedProcess> processes) {
    return processes.stream().mapToLong(process -> process.log().size()).sum();
  }

  private void prioritise(Map<SupervisedProcess, Set<Integer>> polling) {
    for (SupervisedProcess process : Set.copyOf(lowered.keySet())) {
      if (!polling.containsKey(process)) {
        lowered.remove(process);
        process.handle().lowerPriority(Set.of());
      }
    }
    polling.forEach(
        (process, threads) -> {
          if (!threads.equals(lowered.put(process, threads))) {
            process.handle().lowerPriority(threads);
          }
        });
  }

  /** A thread that only polled may have work from now on. */
  void expectWork(Predicate<SupervisedProcess> getsWork) {
    prioritise(Map.of());
    if (meter != null) {
      meter.expectWork(getsWork);
    }
  }

  /** Ends a row of looks, so that the next one is compared with none before it. */
  void forget() {
    prioritise(Map.of());
    meter = null;
    currentStall = Duration.ZERO;
  }
}
