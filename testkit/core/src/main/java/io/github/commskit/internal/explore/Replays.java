package io.github.commskit.internal.explore;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.replay.PlanRun;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.time.Timing;
import java.util.ArrayList;
import java.util.List;

/** Runs plans of one area on fresh ranks. */
record Replays(Run run, Area area, int atOnce) {
  Trial run(Plan plan, boolean whole, Timing timing, Turn turn) {
    return Trial.of(
        run,
        area,
        plan.setup(),
        turn,
        timing,
        job ->
            ranks -> {
              if (whole) {
                PlanRun.verify(ranks, plan);
              } else {
                PlanRun.runOnce(ranks, plan);
              }
            });
  }

  /** The caller closes them. */
  List<Trial> runAll(List<Plan> plans, boolean whole, Timing timing) {
    List<Trial> trials = new ArrayList<>();
    for (int from = 0; from < plans.size(); from += atOnce) {
      trials.addAll(
          Parallel.map(
              plans.subList(from, Math.min(plans.size(), from + atOnce)),
              plan -> run(plan, whole, timing, Turn.BESIDE_OTHERS)));
    }
    return trials;
  }

  /** The failures of each. */
  List<List<Failure>> failuresOf(List<Plan> plans, boolean whole, Timing timing) {
    List<Trial> trials = runAll(plans, whole, timing);
    trials.forEach(Trial::close);
    return trials.stream().map(Trial::failures).toList();
  }
}
