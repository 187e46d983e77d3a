package io.github.commskit.scenarios;

import io.github.commskit.DescriptorLimit;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;

/** Gives a rank room for 0, 1, 2 and more descriptors, until an attempt works. */
record DescriptorSweep(Job job, Rank victim, Workload workload) {
  private static final int MOST_SPARE = 64;

  /**
   * Each limit is a {@link Job#step}, in which all ranks must leave nothing and then still work.
   */
  static void run(Job job, Rank victim, Workload workload) {
    new DescriptorSweep(job, victim, workload).sweep();
  }

  private void sweep() {
    boolean warm = false;
    for (int room = 0; room <= MOST_SPARE; room++) {
      if (!warm) {
        // Not in a step: a stack that fails with no limit would fail every step.
        job.during("in a run with no limit", workload::runClean);
      }
      int spare = room;
      List<Boolean> worked = new ArrayList<>();
      // After a failed step the processes are new.
      warm =
          job.step(
              "when " + victim + " had room for " + spare + " more descriptors",
              () -> checkLimit(spare, worked));
      if (!worked.isEmpty() && !worked.contains(false)) {
        return;
      }
    }
    throw Unsupported.faultNotSetUp(
        "the sweep ends at " + MOST_SPARE + " more descriptors, and the stack needs more");
  }

  private void checkLimit(int spare, List<Boolean> worked) {
    job.ranks()
        .leaks()
        .control(workload::runClean)
        .assertNoneAfter(
            "an attempt under a descriptor limit",
            () -> {
              DescriptorLimit limit = victim.process().limitDescriptors(spare);
              worked.add(workload.attempt());
              if (!limit.holds()) {
                throw Unsupported.faultNotSetUp("the stack raises its own descriptor limit");
              }
              limit.undo();
            });
    job.during("after the limit was lifted", workload::runClean);
  }
}
