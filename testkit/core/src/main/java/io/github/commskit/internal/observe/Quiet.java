package io.github.commskit.internal.observe;

import io.github.commskit.internal.session.Watch;
import io.github.commskit.wire.agent.Command;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Waits until ranks have nothing left to do. A busy machine stretches the wait by itself. */
public final class Quiet {
  private static final Duration INTERVAL = Duration.ofMillis(10);
  private static final int QUIET_SAMPLES = 3;

  /**
   * A rank that polls never sleeps; it counts as settled once nothing has changed for this long.
   */
  private static final Duration STEADY = Duration.ofMillis(400);

  private static final Duration LIMIT = Duration.ofMillis(1500);

  private final Collection<List<Subject>> byAgent;
  private final Duration steady;
  private List<Integer> held = List.of();
  private long changedNanos = System.nanoTime();
  private int quietSamples;

  private Quiet(List<Subject> subjects, Duration steady) {
    this.byAgent =
        subjects.stream()
            .collect(Collectors.groupingBy(subject -> subject.node().agent()))
            .values();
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
    List<Command.Pulse> pulses = byAgent.stream().map(Quiet::pulse).toList();
    List<Integer> now = pulses.stream().map(Command.Pulse::descriptors).toList();
    boolean busy = pulses.stream().anyMatch(Command.Pulse::busy);
    if (!now.equals(held)) {
      held = now;
      changedNanos = System.nanoTime();
      quietSamples = 0;
    }
    quietSamples = busy ? 0 : quietSamples + 1;
    return quietSamples >= QUIET_SAMPLES || System.nanoTime() - changedNanos > steady.toNanos();
  }

  private static Command.Pulse pulse(List<Subject> neighbours) {
    return neighbours
        .get(0)
        .look(new Command.TakePulse(neighbours.stream().map(Subject::process).toList()));
  }
}
