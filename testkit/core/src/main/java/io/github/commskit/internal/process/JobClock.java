package io.github.commskit.internal.process;

import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Pauses;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Part;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The time that counts against a job's ranks. It leaves out the kit's own pauses, and the time in
 * which a rank had work and could not run. Only the scenario's thread calls {@link #look}.
 */
public final class JobClock {
  static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

  /** A look that takes longer than this shows that an agent was not running. */
  private static final Duration SLOWEST_LOOK = Duration.ofSeconds(1);

  private static final long FLOOD_BYTES = 64 << 10;

  private final KitClock kit;
  private final Timing timing;
  private final long startNanos = System.nanoTime();
  private final Pauses agentPauses = new Pauses();
  private final Map<SupervisedProcess, Set<Integer>> lowered = new HashMap<>();
  private List<SupervisedProcess> measured = List.of();
  private @Nullable StallMeter meter;
  private final AtomicLong stalledNanos = new AtomicLong();

  JobClock(KitClock kit, Timing timing) {
    this.kit = kit;
    this.timing = timing;
  }

  public long nanos() {
    return kit.nanos() - stalledNanos.get();
  }

  /**
   * The longest time for which the kit or an agent has stood still, within this much of the job's
   * past.
   */
  public Duration longestPause(Duration past) {
    long now = System.nanoTime();
    long since = now - Math.min(past.toNanos(), now - startNanos);
    return Collections.max(List.of(kit.longestPauseSince(since), agentPauses.longestSince(since)));
  }

  /** For how long the job could not run, for lack of a core or of an agent. */
  public Duration stalled() {
    return Duration.ofNanos(stalledNanos.get());
  }

  /** Takes a look during a long wait. Near its deadline no thread's priority is lowered. */
  void look(List<SupervisedProcess> processes, boolean nearDeadline) {
    List<SupervisedProcess> awake =
        processes.stream().filter(process -> !process.isFrozen()).toList();
    long printed = printedBytes(awake);
    long start = kit.nanos();
    List<Observation> programs = new ArrayList<>();
    long slowestAnswer = 0;
    for (SupervisedProcess process : awake) {
      long asked = kit.nanos();
      programs.add(process.handle().observe(Part.SCHEDULING, Part.SOCKETS));
      slowestAnswer = Math.max(slowestAnswer, kit.nanos() - asked);
    }
    StallMeter.Look look =
        new StallMeter.Look(
            start,
            programs,
            awake.stream().mapToLong(process -> process.node().stolenTime().toNanos()).sum());
    long took = kit.nanos() - start;
    if (took > timing.scaled(SLOWEST_LOOK).toNanos() * (1 + awake.size() / 8)) {
      stalledNanos.addAndGet(took);

      // An agent that passed on output meanwhile was held up by that, and has not paused.
      if (printedBytes(awake) - printed < FLOOD_BYTES) {
        // Several slow answers show a busy machine, and do not add up to a pause.
        agentPauses.add(System.nanoTime(), slowestAnswer);
      }
      forget();
    } else if (meter == null || !awake.equals(measured)) {
      measured = awake;
      meter = new StallMeter(look);
    } else {
      StallMeter.Reading reading = meter.next(look);
      stalledNanos.addAndGet(reading.stalledNanos());
      prioritise(nearDeadline ? Set.of() : reading.polling());
    }
  }

  private static long printedBytes(List<SupervisedProcess> processes) {
    return processes.stream().mapToLong(process -> process.log().size()).sum();
  }

  private void prioritise(Set<StallMeter.Place> polling) {
    for (int index = 0; index < measured.size(); index++) {
      int program = index;
      SupervisedProcess process = measured.get(index);
      Set<Integer> threads =
          polling.stream()
              .filter(place -> place.program() == program)
              .map(StallMeter.Place::thread)
              .collect(Collectors.toSet());
      if (!threads.equals(lowered.getOrDefault(process, Set.of()))) {
        process.handle().lowerPriority(threads);
        lowered.put(process, threads);
      }
    }
  }

  /** Ends a row of looks, because the ranks are about to get new work. */
  void forget() {
    prioritise(Set.of());
    meter = null;
  }
}
