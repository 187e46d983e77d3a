package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.Unsupported;
import java.util.List;
import java.util.function.Function;

@CommsScenario(
    needs = {Capability.JOIN, Capability.ABORT},
    parallel = true)
class AbortScenario {
  @Scenario(
      id = "abort.joining",
      checks = "An abort ends a join, and leaves nothing, not even the root; a new job works.",
      minRanks = 3)
  void joining(Job job) {
    Ranks present = job.ranks().without(Jobs.last(job));
    Jobs.leaks(job, job.ranks())
        .assertNoneAfter(
            "an aborted join",
            () -> {
              JobId id = job.rank(0).root();
              abort(job, present, present.within(Jobs.untilAborted(job)).beginJoin(id));
              Jobs.leaveAfterFault(present);
            });
    Jobs.proveRecovery(job);
  }

  @Scenario(
      id = "abort.collective",
      checks = "An abort ends a barrier and an allGather, and leaves nothing; a new job works.",
      minRanks = 2,
      needs = Capability.BARRIER)
  void collective(Job job) {
    Ranks present = job.ranks().without(Jobs.last(job)).within(Jobs.untilAborted(job));
    List<Function<Rank, Call>> collectives =
        Jobs.gathers(job)
            ? List.of(Rank::beginBarrier, rank -> rank.beginAllGather(job.payload(16)))
            : List.of(Rank::beginBarrier);
    Jobs.leaks(job, job.ranks())
        .control(() -> collectives.forEach(each -> Jobs.runWhole(job)))
        .assertNoneAfter(
            Jobs.gathers(job)
                ? "an aborted barrier and an aborted allGather"
                : "an aborted barrier",
            () -> {
              for (Function<Rank, Call> collective : collectives) {
                Jobs.form(job);
                abort(job, job.ranks(), present.list().stream().map(collective).toList());
                Jobs.leaveAfterFault(job.ranks());
              }
            });
    Jobs.proveRecovery(job);
  }

  @Scenario(
      id = "abort.same-host",
      checks = "An abort does not wait for the other ranks of its host.",
      ranks = 2,
      ranksPerHost = 2,
      needs = Capability.BARRIER)
  void sameHost(Job job) {
    Jobs.form(job);
    Jobs.work(job, job.ranks());
    Call barrier = job.rank(0).within(Jobs.untilAborted(job)).beginBarrier();
    job.during(
        "with rank 0 aborted alone, on the host of rank 1",
        () -> abort(job, job.ranks(0), List.of(barrier)));
    Jobs.abort(job, List.of(job.rank(1)), List.of());
    Jobs.leaveAfterFault(job.ranks());
    Jobs.proveRecovery(job);
  }

  private static void abort(Job job, Ranks ranks, List<Call> waiting) {
    job.settle();
    if (waiting.stream().allMatch(Call::hasEnded)) {
      // An answer of `unsupported` is the better reason.
      waiting.forEach(Call::succeeds);
      throw Unsupported.faultNotSetUp("no request was still waiting for the missing rank");
    }
    Jobs.abort(job, ranks.list(), waiting);
  }
}
