package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

@CommsScenario(needs = Capability.BARRIER, parallel = true)
class BarrierScenario {
  private static final int ROUNDS = 20;
  private static final int MOST_LATECOMERS = 8;
  private static final Duration HOLD = Duration.ofMillis(150);

  @Scenario(
      id = "barrier.holds",
      checks = "Nobody leaves before the last has entered, with each rank as the last.",
      minRanks = 2)
  void holds(Job job) {
    Jobs.form(job);
    List<Rank> latecomers = new ArrayList<>(job.ranks().list());
    Collections.shuffle(latecomers, job.random());
    latecomers.stream()
        .limit(MOST_LATECOMERS)
        .forEach(last -> hold(job, job.ranks(), last, Rank::beginBarrier));
    job.ranks().leave();
  }

  @Scenario(
      id = "barrier.repeated",
      checks = "A barrier still holds after many rounds.",
      minRanks = 2)
  void repeated(Job job) {
    Jobs.form(job);
    for (Rank last : job.ranks(0, job.size() - 1)) {
      for (int round = 0; round < ROUNDS; round++) {
        job.ranks().barrier();
      }
      hold(job, job.ranks(), last, Rank::beginBarrier);
    }
    Jobs.finish(job, job.ranks());
  }

  @Scenario(
      id = "barrier.group",
      checks = "A subset's barrier holds, and does not wait for the others.",
      needs = Capability.GROUPS,
      minRanks = 3)
  void group(Job job) {
    Jobs.form(job);
    for (Rank idle : job.ranks(0, 1)) {
      Ranks members = job.ranks().without(idle);
      List<Integer> group = members.list().stream().map(Rank::index).toList();
      job.during(
          "in a group without " + idle,
          () -> hold(job, members, Jobs.last(job), rank -> rank.beginBarrier(group)));
    }
    Jobs.finish(job, job.ranks());
  }

  private static void hold(Job job, Ranks members, Rank last, Function<Rank, Call> entering) {
    List<Call> waiting =
        members.without(last).within(Jobs.holdTimeout(job)).list().stream().map(entering).toList();
    job.settle();
    if (job.happensWithin(
        "a rank to leave the barrier early",
        HOLD,
        () -> waiting.stream().anyMatch(Call::hasEnded))) {
      Call early = waiting.stream().filter(Call::hasEnded).findFirst().orElseThrow();
      early.await();
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "barrier-holds",
          early.rank() + " left the barrier before " + last + " had entered it");
    }
    job.awaitAll(Jobs.plus(waiting, List.of(entering.apply(last))));
  }
}
