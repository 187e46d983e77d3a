package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.util.List;
import java.util.function.BiConsumer;

@CommsScenario(needs = {Capability.BOOTSTRAP, Capability.DEADLINE})
class LossScenario {
  @Scenario(
      id = "loss.missing",
      checks = "When a rank never joins, the others get an error; a new job then works.",
      minRanks = 2)
  void missing(Job job) {
    for (Rank victim : victims(job)) {
      job.during(
          "with " + victim + " missing",
          () -> {
            List<Call> joins =
                job.ranks().without(victim).within(Jobs.brief(job)).beginJoin(job.rank(0).root());
            // A join may return once the rank's own neighbours are there.
            List<Rank> joined = joins.stream().filter(Call::succeeds).map(Call::rank).toList();
            expectErrors(joined.stream().map(Rank::beginBarrier).toList(), victim);
            Jobs.disband(job.ranks());
            Jobs.proveRecovery(job);
          });
    }
  }

  @Scenario(
      id = "loss.killed",
      checks = "When a rank is killed, the others get an error; a new job then works.",
      minRanks = 2)
  void killed(Job job) {
    lose(
        job,
        "killed",
        (victim, collective) -> {
          victim.process().kill();
          expectErrors(collective.begin(job, job.ranks().without(victim)), victim);
          victim.process().restart();
        });
  }

  @Scenario(
      id = "loss.frozen",
      checks = "When a rank is frozen, the others get an error; a new job then works.",
      minRanks = 2)
  void frozen(Job job) {
    lose(
        job,
        "frozen",
        (victim, collective) -> {
          Fault frozen = victim.process().freeze();
          expectErrors(collective.begin(job, job.ranks().without(victim)), victim);
          frozen.undo();
        });
  }

  @Scenario(
      id = "loss.partitioned",
      checks = "When a rank is cut off, all get an error; a new job then works.",
      minRanks = 2)
  void partitioned(Job job) {
    lose(
        job,
        "cut off",
        (victim, collective) -> {
          PacketFault partition = victim.host().partitionFrom(job.ranks());
          List<Call> calls = collective.begin(job, job.ranks());
          calls.forEach(Call::succeeds);
          if (partition.packets() == 0) {
            throw new Unsupported("the stack's collectives sent nothing over the network");
          }
          expectErrors(calls, victim);
          partition.undo();
        });
  }

  private enum Collective {
    ALLGATHER,
    BARRIER;

    List<Call> begin(Job job, Ranks ranks) {
      return ranks.within(Jobs.brief(job)).list().stream()
          .map(rank -> this == BARRIER ? rank.beginBarrier() : rank.beginAllGather(job.payload(16)))
          .toList();
    }
  }

  private static void lose(Job job, String how, BiConsumer<Rank, Collective> loss) {
    for (Rank victim : victims(job)) {
      for (Collective collective : Collective.values()) {
        job.during(
            "with " + victim + " " + how,
            () -> {
              Jobs.form(job);
              Jobs.work(job.ranks());
              loss.accept(victim, collective);
              Jobs.disband(job.ranks());
            });
      }
    }
    Jobs.proveRecovery(job);
  }

  private static Ranks victims(Job job) {
    return job.ranks(0, job.size() - 1);
  }

  private static void expectErrors(List<Call> calls, Rank victim) {
    for (Call call : calls) {
      if (call.succeeds()) {
        throw new StackFailure(
            call.rank()
                + " completed a collective without "
                + victim
                + ", where it should have got an error");
      }
    }
  }
}
