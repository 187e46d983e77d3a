package io.github.commskit.scenarios;

import io.github.commskit.DescriptorLimit;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Gives a rank room for 0, 1, 2 and more descriptors, until an attempt works. */
final class DescriptorSweep {
  private static final int MOST_SPARE = 64;

  private final Job job;
  private final Rank victim;
  private final Runnable cleanRun;
  private final BooleanSupplier attempt;

  private DescriptorSweep(Job job, Rank victim, Runnable cleanRun, BooleanSupplier attempt) {
    this.job = job;
    this.victim = victim;
    this.cleanRun = cleanRun;
    this.attempt = attempt;
  }

  /**
   * Each limit is a {@link Job#step}, in which all ranks must leave nothing and then still work.
   *
   * @param cleanRun does all that the attempt does, and fails on any error
   * @param attempt moves and checks data, says whether that worked, and releases all that it made
   *     either way
   */
  static void run(Job job, Rank victim, Runnable cleanRun, BooleanSupplier attempt) {
    new DescriptorSweep(job, victim, cleanRun, attempt).sweep();
  }

  private void sweep() {
    boolean warm = false;
    for (int room = 0; room <= MOST_SPARE; room++) {
      if (!warm) {
        // Not in a step: a stack that fails with no limit would fail every step.
        job.during("in a run with no limit", cleanRun);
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
        .control(cleanRun)
        .assertNoneAfter(
            "an attempt under a descriptor limit",
            () -> {
              DescriptorLimit limit = victim.process().limitDescriptors(spare);
              worked.add(attempt.getAsBoolean());
              if (!limit.holds()) {
                throw Unsupported.faultNotSetUp("the stack raises its own descriptor limit");
              }
              limit.undo();
            });
    job.during("after the limit was lifted", cleanRun);
  }
}
