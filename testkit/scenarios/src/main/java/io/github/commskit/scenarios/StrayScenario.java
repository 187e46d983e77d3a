package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import java.util.ArrayList;
import java.util.List;

@CommsScenario(parallel = true)
class StrayScenario {
  @Scenario(
      id = "stray.root",
      checks = "A stray at the root, ahead of the ranks, does not disturb them.",
      needs = Capability.ROOT,
      minRanks = 2)
  void atRoot(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    WaitingRoot root = WaitingRoot.start(job, Jobs.held(job));
    Round round = Round.visit(root.ports(), behaviour.at(job.stack(), root.id()));
    Round.requireAny(List.of(round));
    job.during(
        round.circumstance(),
        () -> {
          job.settle();
          boolean closed = root.hasClosedAListener();
          try {
            job.awaitAll(root.beginJoins());
          } catch (StackFailure failure) {
            throw closed
                ? new StackFailure(
                    "a stray ended the rendezvous root: rank 0 closed its listener before any rank"
                        + " had checked in\n"
                        + "  "
                        + failure.getMessage(),
                    failure)
                : failure;
          }
          finish(job, round);
        });
  }

  @Scenario(
      id = "stray.joining",
      checks =
          "A stray at every listener, while one rank is still awaited, does not disturb the job.",
      needs = Capability.BOOTSTRAP,
      minRanks = 2)
  void duringJoin(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    List<Round> rounds = new ArrayList<>();
    for (Rank late : job.ranks(0, job.size() - 1)) {
      JobId id = job.rank(0).root();
      List<Call> early = job.ranks().without(late).within(Jobs.held(job)).beginJoin(id);
      job.settle();
      Round round = Round.visit(Round.listeners(job.ranks()), behaviour.at(job.stack(), id));
      rounds.add(round);
      job.during(
          round.circumstance() + ", with " + late + " held back",
          () -> {
            job.awaitAll(Jobs.plus(early, List.of(late.beginJoin(id))));
            Jobs.proveHealth(job, job.ranks());
          });
    }
    Round.requireAny(rounds);
    joinAgainIfStillListening(job, rounds);
  }

  @Scenario(
      id = "stray.running",
      checks =
          "A stray at every listener of a running job disturbs neither its collectives nor new"
              + " connections.",
      needs = Capability.BOOTSTRAP,
      minRanks = 2)
  void inRunningJob(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    JobId id = job.rank(0).root();
    job.ranks().join(id);
    job.ranks().allGather(8);
    Round round = Round.visit(Round.listeners(job.ranks()), behaviour.at(job.stack(), id));
    Round.requireAny(List.of(round));
    job.during(round.circumstance(), () -> finish(job, round));
    if (!NewConnections.areOffered(job)) {
      job.note(
          "the stack declares neither `messages` nor `groups`, so the scenario could not ask the"
              + " running job for a new connection");
    }
  }

  private static void finish(Job job, Round round) {
    Jobs.proveHealth(job, job.ranks());
    joinAgainIfStillListening(job, List.of(round));
  }

  /** A listener that outlives its job may be needed only by the next one. */
  private static void joinAgainIfStillListening(Job job, List<Round> rounds) {
    if (rounds.stream().flatMap(round -> round.ports().stream()).anyMatch(Port::isOpen)) {
      Jobs.proveRecovery(job);
    }
  }
}
