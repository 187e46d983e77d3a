package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.SystemCallFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

@CommsScenario(parallel = true)
class StrayScenario {
  private static final Duration TRACED_VISIT = Duration.ofSeconds(2);

  @Scenario(
      id = "stray.root",
      checks = "A stray at the root, ahead of the ranks, does not disturb them.",
      needs = Capability.ROOT,
      minRanks = 2)
  void atRoot(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    WaitingRoot root = WaitingRoot.start(job, behaviour.holdTimeout(job));
    StrayVisits strays = StrayVisits.visit(root.ports(), behaviour.at(job.stack(), root.id()));
    StrayVisits.requireAny(List.of(strays));
    job.during(
        strays.circumstance(),
        () -> {
          job.settle();
          boolean closed = root.hasClosedAListener();
          List<Call> joins = root.beginJoins();
          Optional<String> consequence =
              closed ? consequenceOfTheClose(job, root, joins) : Optional.empty();
          if (consequence.isPresent()) {
            visitAgainTraced(job, behaviour);
            throw rootEnded(consequence.get());
          }
          job.awaitAll(joins);
          finish(job, strays);
        });
  }

  /** Nothing if the ranks have joined all the same. */
  private static Optional<String> consequenceOfTheClose(
      Job job, WaitingRoot root, List<Call> joins) {
    if (!root.comesBack(joins)) {
      return Optional.of("it did not listen again, and the ranks still wait for it");
    }
    try {
      job.awaitAll(joins);
      return Optional.empty();
    } catch (StackFailure failure) {
      return Optional.of(String.valueOf(failure.getMessage()));
    }
  }

  /** A root that has ended has no stack any more, so a new one shows where it reads the stray. */
  private static void visitAgainTraced(Job job, Behaviour behaviour) {
    try {
      job.ranks().forEach(rank -> rank.process().restart());
      WaitingRoot root = WaitingRoot.start(job, behaviour.holdTimeout(job));
      SystemCallFault reads =
          job.rank(0).process().systemCalls("recv").on("accepted socket 1").record();
      StrayVisits.visit(root.ports(), behaviour.at(job.stack(), root.id()));
      boolean endedAgain =
          job.happensWithin(
              "the root to end again", job.scaled(TRACED_VISIT), root::hasClosedAListener);
      reads.undo();
      job.note(
          "the stack and ranks.txt are from a second, traced visit to new processes"
              + (endedAgain ? "" : ", which the root survived"));
    } catch (RuntimeException | StackFailure e) {
      job.note("a second visit, to find the root's stack, did not get there: " + e.getMessage());
    }
  }

  /** Where the ranks wait for the root says nothing of why it ended, so this has no cause. */
  private static StackFailure rootEnded(String consequence) {
    return new StackFailure(
        FailureKind.REFUSAL,
        "root-outlives-stray",
        "a stray ended the rendezvous root: rank 0 closed its listener before any rank had checked"
            + " in\n"
            + "  "
            + consequence);
  }

  @Scenario(
      id = "stray.joining",
      checks =
          "A stray at every listener, while one rank is still awaited, does not disturb the job.",
      needs = Capability.JOIN,
      minRanks = 2)
  void duringJoin(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    List<StrayVisits> visits = new ArrayList<>();
    for (Rank late : job.ranks(0, job.size() - 1)) {
      JobId id = job.rank(0).root();
      List<Call> early = job.ranks().without(late).within(behaviour.holdTimeout(job)).beginJoin(id);
      job.settle();
      StrayVisits strays =
          StrayVisits.visit(StrayVisits.listeners(job.ranks()), behaviour.at(job.stack(), id));
      visits.add(strays);
      job.during(
          strays.circumstance() + ", with " + late + " held back",
          () -> {
            job.awaitAll(Jobs.plus(early, List.of(late.beginJoin(id))));
            Jobs.proveHealth(job, job.ranks());
          });
    }
    if (hasTheLowestAddress(job, job.rank(job.size() - 1))) {
      visits.add(withAnotherHostLast(job, behaviour));
    }
    StrayVisits.requireAny(visits);
    joinAgainIfStillListening(job, visits);
  }

  private static boolean hasTheLowestAddress(Job job, Rank rank) {
    Comparator<String> numerically =
        Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder());
    return job.ranks().without(rank).list().stream()
        .allMatch(other -> numerically.compare(rank.host().address(), other.host().address()) < 0);
  }

  /**
   * In Gloo the lower address of each pair listens, and an engine gives addresses in any order.
   * Without this round, nobody would wait at a listener for the late rank in some runs.
   */
  private static StrayVisits withAnotherHostLast(Job job, Behaviour behaviour) {
    int last = job.size() - 1;
    // Of two ranks, the one that gives up the last place becomes the root.
    int other = Math.min(1, last - 1);
    Rank late = job.rank(other);
    JobId id = job.rank(other == 0 ? last : 0).root();
    List<Call> early =
        job.ranks().without(late).list().stream()
            .map(
                rank ->
                    rank.within(behaviour.holdTimeout(job))
                        .beginJoin(id, rank.index() == last ? other : rank.index()))
            .toList();
    job.settle();
    StrayVisits strays =
        StrayVisits.visit(StrayVisits.listeners(job.ranks()), behaviour.at(job.stack(), id));
    job.during(
        strays.circumstance() + ", with " + late + " held back and in the place of rank " + last,
        () -> {
          job.awaitAll(Jobs.plus(early, List.of(late.beginJoin(id, last))));
          job.ranks().leave();
        });
    return strays;
  }

  @Scenario(
      id = "stray.running",
      checks =
          "A stray at every listener of a running job disturbs neither its collectives nor new"
              + " connections.",
      needs = Capability.JOIN,
      minRanks = 2)
  void inRunningJob(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    JobId id = job.rank(0).root();
    job.ranks().join(id);
    if (Jobs.gathers(job)) {
      job.ranks().allGather(8);
    } else {
      Jobs.work(job, job.ranks());
    }
    StrayVisits strays =
        StrayVisits.visit(StrayVisits.listeners(job.ranks()), behaviour.at(job.stack(), id));
    StrayVisits.requireAny(List.of(strays));
    job.during(strays.circumstance(), () -> finish(job, strays));
    if (!NewConnections.areOffered(job)) {
      job.note(
          "the stack declares neither `messages` nor `groups`, so the scenario could not ask the"
              + " running job for a new connection");
    }
  }

  private static void finish(Job job, StrayVisits strays) {
    Jobs.proveHealth(job, job.ranks());
    joinAgainIfStillListening(job, List.of(strays));
  }

  /** A listener that outlives its job may be needed only by the next one. */
  private static void joinAgainIfStillListening(Job job, List<StrayVisits> visits) {
    if (visits.stream().flatMap(strays -> strays.ports().stream()).anyMatch(Port::isOpen)) {
      Jobs.proveRecovery(job);
    }
  }
}
