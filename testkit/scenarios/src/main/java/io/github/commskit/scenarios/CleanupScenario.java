package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

@CommsScenario(needs = Capability.ROOT, parallel = true)
class CleanupScenario {
  /** For each run of the episode, of which a leak check makes at least two. */
  private static final int CYCLES = 5;

  @Scenario(
      id = "cleanup.cycles",
      checks = "Ranks join and leave many times, and each is left with nothing.")
  void cycles(Job job) {
    job.ranks()
        .leaks()
        .warmUp(() -> Jobs.runWhole(job))
        .assertNoneAfter(
            CYCLES + " cycles of join and leave",
            () -> IntStream.range(0, CYCLES).forEach(cycle -> Jobs.runWhole(job)));
  }

  @Scenario(
      id = "cleanup.root-abandoned",
      checks = "A root that nobody joins is released by leave.",
      minRanks = 2)
  void rootAbandoned(Job job) {
    Ranks root = job.ranks(0);
    root.leaks()
        .warmUp(() -> Jobs.runWhole(job))
        .assertNoneAfter(
            "it had left a root that nobody joined",
            () -> {
              job.rank(0).root();
              root.leave();
            });
    Jobs.proveRecovery(job);
  }

  @Scenario(
      id = "cleanup.root",
      checks = "A stray at the root leaves nothing behind, whether or not the job survived.",
      minRanks = 2)
  void strayAtRoot(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    Jobs.leaks(job, job.ranks())
        .assertNoneAfter("a stray at the root", () -> visitRoot(job, behaviour));
    Jobs.proveRecovery(job);
  }

  private static void visitRoot(Job job, Behaviour behaviour) {
    WaitingRoot root = WaitingRoot.start(job, behaviour.holdTimeout(job));
    StrayVisits strays = StrayVisits.visit(root.ports(), behaviour.at(job.stack(), root.id()));
    StrayVisits.requireAny(List.of(strays));
    job.during(
        strays.circumstance(),
        () -> {
          job.settle();
          if (behaviour == Behaviour.SILENT) {
            strays.leave();
            job.settle();
          }
          root.endEitherWay();
        });
  }

  @Tag("slow")
  @Scenario(
      id = "cleanup.descriptor-sweep",
      checks =
          "When each allocation of a descriptor fails in turn, a job moves its data or gets an"
              + " error, and no rank keeps anything. Needs `deadline` or `abort`.",
      needs = Capability.JOIN,
      ranks = 2)
  void descriptorSweep(Job job) {
    Jobs.requireDeadlineOrAbort(job);
    for (Rank victim : job.ranks()) {
      DescriptorSweep.run(job, victim, new JobWorkload(job));
    }
  }
}
