package io.github.commskit.scenarios;

import io.github.commskit.DescriptorLimit;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Gives a rank room for 0, 1, 2 and more descriptors, until an attempt works. */
final class DescriptorSweep {
  private static final int MOST_SPARE = 64;

  private DescriptorSweep() {}

  /** The attempt says whether it worked, and releases all that it made either way. */
  static void run(Job job, Rank victim, Runnable cleanRun, BooleanSupplier attempt) {
    cleanRun.run();
    AtomicBoolean worked = new AtomicBoolean();
    for (int room = 0; room <= MOST_SPARE && !worked.get(); room++) {
      int spare = room;
      String what =
          "an attempt in which " + victim + " had room for " + spare + " more descriptors";
      job.ranks(victim.index())
          .leaks()
          .control(() -> job.during("in a run with no limit, before " + what, cleanRun))
          .assertNoneAfter(
              what,
              () ->
                  job.during(
                      "in " + what,
                      () -> {
                        DescriptorLimit limit = victim.process().limitDescriptors(spare);
                        worked.set(attempt.getAsBoolean());
                        if (!limit.holds()) {
                          throw new Unsupported("the stack raises its own descriptor limit");
                        }
                        limit.undo();
                      }));
    }
    if (!worked.get()) {
      throw new Unsupported(
          "the stack needs more than " + MOST_SPARE + " descriptors; those left nothing behind");
    }
  }
}
