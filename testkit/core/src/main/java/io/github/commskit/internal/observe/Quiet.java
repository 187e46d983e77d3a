package io.github.commskit.internal.observe;

import io.github.commskit.internal.session.Watch;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.ProcessState;
import java.time.Duration;
import java.util.List;

/** Waits until ranks have nothing left to do. A busy machine stretches the wait by itself. */
public final class Quiet {
  private static final Duration INTERVAL = Duration.ofMillis(10);
  private static final int QUIET_SAMPLES = 3;

  /**
   * A rank that polls never sleeps; it counts as settled once nothing has changed for this long.
   */
  private static final Duration STEADY = Duration.ofMillis(400);

  private static final Duration LIMIT = Duration.ofMillis(1500);

  private final List<Subject> subjects;
  private final Duration steady;
  private List<String> held = List.of();
  private long changedNanos = System.nanoTime();
  private int quietSamples;

  private Quiet(List<Subject> subjects, Duration steady) {
    this.subjects = subjects;
    this.steady = steady;
  }

  public static void await(Watch watch, List<Subject> subjects, int slowdown) {
    watch.poll(
        "the ranks to settle",
        LIMIT.multipliedBy(slowdown),
        INTERVAL,
        new Quiet(subjects, STEADY.multipliedBy(slowdown))::sample);
  }

  private boolean sample() {
    List<ProcessState> processes =
        subjects.stream().flatMap(subject -> subject.observe(true).processes().stream()).toList();
    List<String> now =
        processes.stream()
            .flatMap(process -> process.descriptors().stream())
            .map(Observation.Descriptor::target)
            .toList();
    boolean busy =
        processes.stream()
            .flatMap(process -> process.threads().stream())
            .anyMatch(thread -> thread.state() == 'R' || thread.state() == 'D');
    if (!now.equals(held)) {
      held = now;
      changedNanos = System.nanoTime();
      quietSamples = 0;
    }
    quietSamples = busy ? 0 : quietSamples + 1;
    return quietSamples >= QUIET_SAMPLES || System.nanoTime() - changedNanos > steady.toNanos();
  }
}
