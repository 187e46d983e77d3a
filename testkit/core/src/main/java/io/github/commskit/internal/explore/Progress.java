package io.github.commskit.internal.explore;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.report.Explored;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.settings.PlanSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The clock and the counts of an exploration. Only searching uses the budget up. Thread-safe. */
final class Progress {
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

  private final PlanSettings limits;
  private final Recorder recorder;
  private final Console console;
  private final Map<String, Long> plansByArea = new HashMap<>();
  private final long start = System.nanoTime();
  private long plans;
  private int findings;
  private Duration paused = Duration.ZERO;
  private Duration lastLine = BETWEEN_LINES.dividedBy(2).negated();

  Progress(PlanSettings limits, Recorder recorder, Console console) {
    this.limits = limits;
    this.recorder = recorder;
    this.console = console;
    recorder.recordProgress(new Explored(0, Duration.ZERO));
  }

  private Duration searched() {
    return Duration.ofNanos(System.nanoTime() - start).minus(paused);
  }

  synchronized boolean isOver() {
    return searched().compareTo(limits.budget()) >= 0
        || plans >= limits.mostPlans()
        || findings >= limits.mostFindings();
  }

  /** What is left of the time that shrinking may take on top of the budget. */
  synchronized Duration extraTime() {
    return limits.budget().plusMinutes(2).minus(paused);
  }

  /** Runs a part that is no searching. It counts as such once the extra time is used up. */
  void pausedFor(Runnable part) {
    long before = System.nanoTime();
    part.run();
    synchronized (this) {
      paused =
          paused.plus(
              Collections.min(List.of(Duration.ofNanos(System.nanoTime() - before), extraTime())));
    }
  }

  synchronized void countFinding() {
    findings++;
  }

  synchronized long plansIn(Area area) {
    return plansByArea.getOrDefault(area.id(), 0L);
  }

  synchronized void countPlan(Area area) {
    plans++;
    plansByArea.merge(area.id(), 1L, Long::sum);
    Explored explored = new Explored(plans, searched());
    recorder.recordProgress(explored);
    if (explored.searched().minus(lastLine).compareTo(BETWEEN_LINES) >= 0) {
      lastLine = explored.searched();
      console.print(
          Console.Level.INFO,
          explored.words()
              + ", "
              + Text.count(findings, "finding")
              + ", "
              + Math.max(0, limits.budget().minus(lastLine).toSeconds())
              + " s left");
    }
  }
}
