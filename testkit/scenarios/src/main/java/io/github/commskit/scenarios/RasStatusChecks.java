package io.github.commskit.scenarios;

import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import io.github.commskit.ras.RasClient;
import io.github.commskit.ras.RasNetwork;
import io.github.commskit.ras.RasStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Checks on what the ranks' RAS services report about each other. */
final class RasStatusChecks {
  private RasStatusChecks() {}

  /** Waits until every rank reports all ranks, and none as missing or dead. */
  static void awaitAllAlive(Job job, RasNetwork ras) {
    Set<Integer> processes =
        job.ranks().list().stream().map(rank -> processOf(ras, rank)).collect(Collectors.toSet());
    awaitAt(
        job,
        ras,
        job.ranks(),
        job.timeout(),
        "all " + job.size() + " ranks as alive",
        status ->
            status.ranksAnswering() == job.size()
                && status.missing().isEmpty()
                && Collections.disjoint(status.dead(), processes));
  }

  /** Waits until each of the ranks gives a status that fits. They share the time limit. */
  static void awaitAt(
      Job job,
      RasNetwork ras,
      Ranks ranks,
      Duration limit,
      String expected,
      Predicate<RasStatus> fits) {
    List<RasClient> clients = ranks.list().stream().map(ras::client).toList();
    AtomicInteger fitting = new AtomicInteger();
    job.happensWithin(
        "RAS to report " + expected,
        limit,
        () -> {
          while (fitting.get() < clients.size() && fits.test(clients.get(fitting.get()).status())) {
            fitting.incrementAndGet();
          }
          return fitting.get() == clients.size();
        });
    for (int index = fitting.get(); index < clients.size(); index++) {
      require(ranks.list().get(index), clients.get(index).status(), expected, fits);
    }
  }

  static void require(Rank rank, RasStatus status, String expected, Predicate<RasStatus> fits) {
    if (!fits.test(status)) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "ras-status",
          rank
              + "'s RAS status does not show "
              + expected
              + "\n  it has "
              + status.ranksAnswering()
              + " ranks that answered, the processes "
              + status.missing()
              + " as missing and "
              + status.dead()
              + " as dead");
    }
  }

  static int processOf(RasNetwork ras, Rank rank) {
    return ras.client(rank).port().processId();
  }

  /** Shows that both RAS and the job still work. */
  static void finish(Job job, RasNetwork ras) {
    awaitAllAlive(job, ras);
    Jobs.finish(job, job.ranks());
  }
}
