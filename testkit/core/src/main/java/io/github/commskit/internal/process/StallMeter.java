package io.github.commskit.internal.process;

import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Task;
import io.github.commskit.wire.agent.Observation.Usage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells from one look at a job to the next for how long it had work to do and could not run. A
 * thread that only polls has no work: more of a core would not get it anywhere.
 */
final class StallMeter {
  /** A loop around a system call spends at least this part of its time in the kernel. */
  private static final double KERNEL_SHARE_OF_POLLING = 0.15;

  private static final int TICKS_TO_TELL = 3;

  private Look previous;

  /** What each thread had used when it last touched new memory, or the job last moved data. */
  private final Map<Place, Usage> atProgress = new HashMap<>();

  /**
   * A job at one moment.
   *
   * @param programs those that no fault has frozen
   * @param stolenNanos the sum over its guests of their time without a core
   */
  record Look(long nanos, List<Observation> programs, long stolenNanos) {
    Map<Place, Task> threads() {
      Map<Place, Task> threads = new HashMap<>();
      for (int index = 0; index < programs.size(); index++) {
        int program = index;
        programs
            .get(index)
            .threads()
            .forEach(thread -> threads.put(new Place(program, thread.id()), thread));
      }
      return threads;
    }

    /** Changes when a descriptor opens or closes, or a byte moves. */
    List<Observation.Descriptor> descriptors() {
      return programs.stream().flatMap(Observation::descriptors).toList();
    }
  }

  /** A thread, by its program's place in the look. */
  record Place(int program, int thread) {}

  /** The time that does not count against the job, and the threads that only poll. */
  record Reading(long stalledNanos, Set<Place> polling) {}

  StallMeter(Look first) {
    previous = first;
  }

  Reading next(Look look) {
    long interval = look.nanos() - previous.nanos();
    boolean progressed = !look.descriptors().equals(previous.descriptors());
    Map<Place, Task> before = previous.threads();
    Set<Place> polling = new HashSet<>();
    long stalled = 0;
    boolean hasWork = progressed;
    for (Map.Entry<Place, Task> entry : look.threads().entrySet()) {
      Task now = entry.getValue();
      Task earlier = before.getOrDefault(entry.getKey(), now);
      if (progressed || now.usage().pageFaults() != earlier.usage().pageFaults()) {
        atProgress.put(entry.getKey(), now.usage());
      }
      Usage since = atProgress.computeIfAbsent(entry.getKey(), place -> earlier.usage());
      // Work on an RDMA device looks like polling, so a guest's lost time counts for pollers too.
      hasWork |= now.state() == 'R';
      if (now.state() == 'R' && polls(since, now.usage())) {
        polling.add(entry.getKey());
      } else if (before.containsKey(entry.getKey())
          && (progressed || "RDTt".indexOf(now.state()) >= 0)) {
        stalled = Math.max(stalled, stalledNanos(earlier, now, interval));
      }
    }
    if (hasWork) {
      stalled +=
          (look.stolenNanos() - previous.stolenNanos()) / Math.max(1, look.programs().size());
    }
    previous = look;
    return new Reading(Math.min(stalled, interval), polling);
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
