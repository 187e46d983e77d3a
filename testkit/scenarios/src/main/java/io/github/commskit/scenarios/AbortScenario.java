package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.LeakCheck;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

@CommsScenario(needs = {Capability.BOOTSTRAP, Capability.ABORT})
class AbortScenario {
  /**
   * The waiting requests get this many timeouts, so that their deadline cannot pass for an abort.
   */
  private static final int TIMEOUTS = 5;

  @Scenario(
      id = "abort.joining",
      checks = "An abort ends a join, and leaves nothing; a new job works.",
      minRanks = 3)
  void joining(Job job) {
    Ranks present = job.ranks().without(Jobs.last(job));
    AtomicReference<JobId> id = new AtomicReference<>();
    leaks(job)
        .preparing(() -> id.set(job.rank(0).root()))
        .assertNoneAfter(
            "an aborted join",
            () -> {
              abort(
                  job, present, patient(job, present).beginJoin(Objects.requireNonNull(id.get())));
              Jobs.disband(present);
            });
    Jobs.proveRecovery(job);
  }

  @Scenario(
      id = "abort.collective",
      checks = "An abort ends a barrier and an allGather, and leaves nothing; a new job works.",
      minRanks = 2)
  void collective(Job job) {
    Ranks present = patient(job, job.ranks().without(Jobs.last(job)));
    leaks(job)
        .control(() -> IntStream.range(0, 2).forEach(each -> Jobs.runWhole(job)))
        .assertNoneAfter(
            "an aborted barrier and an aborted allGather",
            () -> {
              Jobs.form(job);
              abort(job, job.ranks(), present.beginBarrier());
              Jobs.disband(job.ranks());
              Jobs.form(job);
              abort(
                  job,
                  job.ranks(),
                  present.list().stream()
                      .map(rank -> rank.beginAllGather(job.payload(16)))
                      .toList());
              Jobs.disband(job.ranks());
            });
    Jobs.proveRecovery(job);
  }

  private static LeakCheck leaks(Job job) {
    Runnable clean = () -> Jobs.runWhole(job);
    return job.ranks().leaks().warmUp(clean).control(clean);
  }

  private static Ranks patient(Job job, Ranks ranks) {
    return ranks.within(job.timeout().multipliedBy(TIMEOUTS));
  }

  private static void abort(Job job, Ranks ranks, List<Call> waiting) {
    job.settle();
    if (waiting.stream().allMatch(Call::hasEnded)) {
      throw new Unsupported("no request was still waiting for the missing rank");
    }
    job.awaitAll(ranks.list().stream().map(Rank::beginAbort).toList());
    for (Call call : waiting) {
      if (!call.endsWithin(job.timeout())) {
        throw new StackFailure(
            call.rank() + " hangs: it answered `abort`, but the request that was open did not end");
      }
    }
  }
}
