package io.github.commskit.internal.process;

import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Task;
import io.github.commskit.wire.agent.Observation.Usage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Tells from one look at a job to the next for how long it had work to do and could not run. A
 * thread that only polls has no work: more of a core would not get it anywhere.
 *
 * @param <P> what a program is known by
 */
final class StallMeter<P> {
  /** A loop around a system call spends at least this part of its time in the kernel. */
  private static final double KERNEL_SHARE_OF_POLLING = 0.15;

  private static final int TICKS_TO_TELL = 3;
  private static final int TURNS_TO_TELL = 10;
  private static final long BRIEF_TURN_NANOS = 500_000;

  /** On an overloaded machine, threads wait for a core this many times as long as they have one. */
  private static final int OVERLOAD = 9;

  private Optional<Look<P>> last = Optional.empty();

  /** What each thread had used when it last touched new memory, or the job last moved data. */
  private final Map<Place<P>, Usage> atProgress = new HashMap<>();

  /**
   * A program at one moment.
   *
   * @param stolenNanos its guest's time without a core, so far
   * @param pausesPolling whether its threads are put to sleep while they only poll
   */
  record Program(Observation observation, long stolenNanos, boolean pausesPolling) {}

  /**
   * A job at one moment.
   *
   * @param programs those that no fault has frozen
   */
  record Look<P>(long nanos, Map<P, Program> programs) {
    Map<Place<P>, Task> threads() {
      Map<Place<P>, Task> threads = new HashMap<>();
      programs.forEach(
          (name, program) ->
              program
                  .observation()
                  .threads()
                  .forEach(thread -> threads.put(new Place<>(name, thread.id()), thread)));
      return threads;
    }

    boolean pausesPolling(P program) {
      return Objects.requireNonNull(programs.get(program)).pausesPolling();
    }

    /** Changes when a descriptor opens or closes, or a byte moves. */
    Map<P, List<Observation.Descriptor>> descriptors() {
      Map<P, List<Observation.Descriptor>> descriptors = new HashMap<>();
      programs.forEach(
          (name, program) -> descriptors.put(name, program.observation().descriptors().toList()));
      return descriptors;
    }

    /** The mean over the programs that both looks have. */
    long stolenNanosSince(Look<P> earlier) {
      LongSummaryStatistics stolen = new LongSummaryStatistics();
      programs.forEach(
          (name, program) -> {
            Program before = earlier.programs.get(name);
            if (before != null) {
              stolen.accept(program.stolenNanos() - before.stolenNanos());
            }
          });
      return Math.round(stolen.getAverage());
    }
  }

  private record Place<P>(P program, int thread) {}

  /**
   * What happened between two looks.
   *
   * @param stalledNanos the part of the interval that does not count against the job
   * @param polling the threads that only poll, and take a core for it
   * @param pollingKernelTicks what those have spent in the kernel
   * @param computes whether another thread runs, or is about to
   */
  record Reading<P>(
      long intervalNanos,
      long stalledNanos,
      Map<P, Set<Integer>> polling,
      long pollingKernelTicks,
      boolean progressed,
      boolean computes) {}

  /** Lets what this program's threads do from the last look on tell whether they poll. */
  void expectWork(P program) {
    atProgress.keySet().removeIf(place -> program.equals(place.program()));
  }

  Reading<P> next(Look<P> look) {
    Look<P> previous = last.orElse(look);
    long interval = look.nanos() - previous.nanos();
    boolean progressed = !look.descriptors().equals(previous.descriptors());
    Map<Place<P>, Task> before = previous.threads();
    Map<P, Set<Integer>> polling = new HashMap<>();
    long stalled = 0;
    long waited = 0;
    long ran = 0;
    long pollingKernelTicks = 0;
    boolean hasWork = progressed;
    boolean computes = false;
    for (Map.Entry<Place<P>, Task> entry : look.threads().entrySet()) {
      Task now = entry.getValue();
      Task earlier = before.getOrDefault(entry.getKey(), now);
      if (progressed || now.usage().pageFaults() != earlier.usage().pageFaults()) {
        atProgress.put(entry.getKey(), now.usage());
      }
      Usage since = atProgress.computeIfAbsent(entry.getKey(), place -> earlier.usage());
      // Work on an RDMA device looks like polling, so a guest's lost time counts for pollers too.
      hasWork |= now.state() == 'R';
      boolean hasRun = !now.usage().equals(earlier.usage());
      if (hasRun
          && look.pausesPolling(entry.getKey().program())
          && wakesOnlyBriefly(since, now.usage())) {
        continue;
      }
      if (now.state() == 'R' && polls(since, now.usage())) {
        pollingKernelTicks += now.usage().systemTicks() - earlier.usage().systemTicks();
        polling.computeIfAbsent(entry.getKey().program(), program -> new HashSet<>()).add(now.id());
      } else if (before.containsKey(entry.getKey())
          && (progressed || "RDTt".indexOf(now.state()) >= 0)) {
        computes |= now.state() == 'R';
        long lost = stalledNanos(earlier, now, interval);
        stalled = Math.max(stalled, lost);
        waited += lost;
        ran += now.usage().runNanos() - earlier.usage().runNanos();
      }
    }
    // Ranks that hardly get a core wait for each other too, so their delays add up.
    if (waited > OVERLOAD * ran) {
      stalled = waited;
    }
    if (hasWork) {
      stalled += look.stolenNanosSince(previous);
    }
    last = Optional.of(look);
    return new Reading<>(
        interval, Math.min(stalled, interval), polling, pollingKernelTicks, progressed, computes);
  }

  private static boolean wakesOnlyBriefly(Usage earlier, Usage now) {
    long turns = now.turns() - earlier.turns();
    return turns >= TURNS_TO_TELL && now.runNanos() - earlier.runNanos() < turns * BRIEF_TURN_NANOS;
  }

  private static boolean polls(Usage earlier, Usage now) {
    long ticks = now.cpuTicks() - earlier.cpuTicks();
    return ticks >= TICKS_TO_TELL
        && now.systemTicks() - earlier.systemTicks() >= KERNEL_SHARE_OF_POLLING * ticks;
  }

  /** The kernel adds up a delay only when it ends, so a thread that has not run shows none. */
  private static long stalledNanos(Task earlier, Task now, long interval) {
    boolean kept = "RTt".indexOf(now.state()) >= 0 && now.state() == earlier.state();
    return kept && now.usage().equals(earlier.usage()) && now.usage().runNanos() > 0
        ? interval
        : now.usage().delayNanos() - earlier.usage().delayNanos();
  }
}
