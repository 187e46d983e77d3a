package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import io.github.commskit.ras.RasNetwork;
import io.github.commskit.ras.RasPeer;
import io.github.commskit.ras.RasStatus;
import io.github.commskit.wire.ras.RasMessage.Ack;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;

/** With four ranks, one is no neighbour of the victim and can only be told of its death. */
@CommsScenario(
    needs = {Capability.BOOTSTRAP, Capability.RAS},
    parallel = true)
class RasLossScenario {
  /** The constants' names are parts of ids. */
  enum Loss {
    DEAD_PEER,
    FROZEN_PEER,
    RETURNING_PEER
  }

  @Scenario(
      id = "ras.dead-peer",
      checks = "All survivors declare a killed rank dead, neither early nor late.",
      minRanks = 4)
  void deadPeer(Job job) {
    kill(job, withShortTimers(job));
  }

  @Scenario(
      id = "ras.frozen-peer",
      checks = "A status names a frozen rank as missing, and then all declare it dead.",
      minRanks = 4)
  void frozenPeer(Job job) {
    freeze(job, withShortTimers(job));
  }

  @Scenario(
      id = "ras.returning-peer",
      checks = "A rank that was declared dead gets a nack, and stays dead when it runs again.",
      needs = Capability.WIRE,
      minRanks = 4)
  void returningPeer(Job job) {
    freezeAndResume(job, withShortTimers(job));
  }

  @Tag("slow")
  @Scenario(
      id = "ras.real-time",
      checks = "The same as the scenario of that name, with timers that are not shortened.",
      needs = Capability.WIRE,
      minRanks = 4)
  void inRealTime(Job job, Loss loss) {
    RasNetwork ras = RasNetwork.of(job);
    ras.form();
    switch (loss) {
      case DEAD_PEER -> kill(job, ras);
      case FROZEN_PEER -> freeze(job, ras);
      case RETURNING_PEER -> freezeAndResume(job, ras);
    }
  }

  private static RasNetwork withShortTimers(Job job) {
    RasNetwork ras = RasNetwork.of(job);
    if (!ras.formWithShortTimers()) {
      throw new Unsupported(
          "the stack's RAS takes no NCCL_RAS_TIMEOUT_FACTOR below 1, so its timers cannot be"
              + " shortened; select the slow ras.real-time.*");
    }
    return ras;
  }

  private static void kill(Job job, RasNetwork ras) {
    Victim victim = Victim.choose(job, ras);
    victim.rank().process().kill();
    victim.awaitDeath();
    victim.replace();
  }

  private static void freeze(Job job, RasNetwork ras) {
    Victim victim = Victim.choose(job, ras);
    Fault frozen = victim.rank().process().freeze();
    RasStatusChecks.require(
        job.rank(0),
        ras.client(job.rank(0)).status(),
        "the frozen " + victim.rank() + " as missing",
        status ->
            status.missing().contains(victim.process())
                || status.dead().contains(victim.process()));
    victim.awaitDeath();
    frozen.undo();
    victim.replace();
  }

  private static void freezeAndResume(Job job, RasNetwork ras) {
    InetSocketAddress address = ras.peerPort(Jobs.last(job)).address();
    Victim victim = Victim.choose(job, ras);
    Fault frozen = victim.rank().process().freeze();
    victim.awaitDeath();
    for (Rank rank : victim.survivors()) {
      try (RasPeer peer = ras.connect(ras.peerPort(rank))) {
        if (peer.introduce(address).filter(Ack::nack).isEmpty()) {
          throw new StackFailure(
              FailureKind.WRONG_DATA,
              "ras-dead-stays-dead",
              rank
                  + " let a dead peer back in: a RAS handshake from "
                  + victim.rank()
                  + "'s address got no nack");
        }
      }
    }
    frozen.undo();
    // By the end of its own query, the returning rank has tried its neighbours.
    ras.client(victim.rank()).status();
    job.during(
        "after " + victim.rank() + " had run again",
        () -> victim.awaitDeadEverywhere(job.timeout()));
    Jobs.finish(job, job.ranks());
  }

  /** The last rank, and a time just before its fault. */
  private record Victim(Job job, RasNetwork ras, Rank rank, int process, long sinceNanos) {
    static Victim choose(Job job, RasNetwork ras) {
      RasStatusChecks.awaitAllAlive(job, ras);
      Rank rank = Jobs.last(job);
      return new Victim(job, ras, rank, RasStatusChecks.processOf(ras, rank), System.nanoTime());
    }

    Ranks survivors() {
      return job.ranks().without(rank);
    }

    void awaitDeath() {
      Duration earliest = ras.timeToDeath().dividedBy(2);
      awaitAtSurvivors(
          ras.timeToDeath().plus(job.timeout()),
          status -> {
            Duration after = Duration.ofNanos(System.nanoTime() - sinceNanos);
            if (status.dead().contains(process) && after.compareTo(earliest) < 0) {
              throw new StackFailure(
                  FailureKind.WRONG_DATA,
                  "ras-death-not-early",
                  rank
                      + " was declared dead after "
                      + after.toMillis()
                      + " ms, although its timeout is "
                      + ras.timeToDeath().toMillis()
                      + " ms");
            }
            return isTheOnlyDead(status);
          });
    }

    void awaitDeadEverywhere(Duration limit) {
      awaitAtSurvivors(limit, this::isTheOnlyDead);
    }

    private boolean isTheOnlyDead(RasStatus status) {
      return status.dead().equals(Set.of(process))
          && status.missing().isEmpty()
          && status.ranksAnswering() == job.size() - 1;
    }

    private void awaitAtSurvivors(Duration limit, Predicate<RasStatus> fits) {
      RasStatusChecks.awaitAt(
          job,
          ras,
          survivors(),
          limit,
          rank + " (process " + process + ") as dead and the others as alive",
          fits);
    }

    void replace() {
      Jobs.leaveAfterFault(survivors());
      rank.process().restart();
      Jobs.proveRecovery(job);
    }
  }
}
