package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

@CommsScenario(needs = Capability.ROOT, parallel = true)
class RendezvousScenario {
  private static final int ORDERS = 3;

  @Scenario(id = "rendezvous.basic", checks = "All ranks join.")
  void allJoin(Job job) {
    Jobs.runWhole(job);
  }

  @Scenario(id = "rendezvous.any-order", checks = "Ranks join in seeded orders, one of them late.")
  void anyOrder(Job job) {
    for (int round = 0; round < ORDERS; round++) {
      List<Rank> order = new ArrayList<>(job.ranks().within(Jobs.holdTimeout(job)).list());
      Collections.shuffle(order, job.random());
      // Whatever the seed, rank 0 is the first once and the last once.
      if (round < 2) {
        order.sort(Comparator.comparing(rank -> rank.index() != 0));
        Collections.rotate(order, -round);
      }
      job.during(
          "joining in the order " + order.stream().map(Rank::index).toList(),
          () -> {
            JobId id = job.rank(0).root();
            List<Call> joins = new ArrayList<>();
            for (Rank rank : order) {
              if (joins.size() == 1 || joins.size() == order.size() - 1) {
                job.settle();
              }
              joins.add(rank.beginJoin(id));
            }
            job.awaitAll(joins);
            Jobs.finish(job, job.ranks());
          });
    }
  }

  @Scenario(id = "rendezvous.sizes", checks = "Jobs of 1, 2, 3 and N ranks work.", minRanks = 3)
  void sizes(Job job) {
    IntStream.of(1, 2, 3, job.size())
        .distinct()
        .forEach(
            size ->
                job.step(
                    "in a job of " + size,
                    () -> {
                      Ranks members = job.ranks(IntStream.range(0, size).toArray());
                      members.join(job.rank(0).root(size));
                      Jobs.finish(job, members);
                    }));
  }

  @Scenario(id = "rendezvous.two-jobs", checks = "Two jobs at once do not mix.", minRanks = 4)
  void twoJobs(Job job) {
    List<Ranks> jobs =
        IntStream.of(0, 1)
            .mapToObj(
                parity ->
                    job.ranks(
                        IntStream.range(0, job.size())
                            .filter(index -> index % 2 == parity)
                            .toArray()))
            .toList();
    List<JobId> ids =
        jobs.stream().map(members -> members.list().get(0).root(members.list().size())).toList();
    job.awaitAll(
        job.ranks().list().stream()
            .map(rank -> rank.beginJoin(ids.get(rank.index() % 2), rank.index() / 2))
            .toList());
    jobs.forEach(members -> Jobs.work(job, members));
    jobs.get(0).leave();
    job.during("after the other job has left", () -> Jobs.finish(job, jobs.get(1)));
  }

  @Scenario(
      id = "rendezvous.duplicate-rank",
      checks = "Two claims to one rank give no crash, and no job with wrong members.",
      minRanks = 3)
  void duplicateRank(Job job) {
    int last = job.size() - 1;
    job.during(
        "with rank 1 claimed twice and rank " + last + " not at all",
        () -> new MismatchedJoin(job, job.size(), 1, job.size()).run());
    job.during(
        "with every number filled and rank 1 claimed twice",
        () -> new MismatchedJoin(job, last, 1, last).run());
    MismatchedJoin.conclude(job);
  }

  @Scenario(
      id = "rendezvous.size-mismatch",
      checks = "A rank that is wrong about the size gives no crash, and no job with wrong members.",
      minRanks = 2)
  void sizeMismatch(Job job) {
    int last = job.size() - 1;
    job.during(
        "with rank " + last + " claiming a job of " + (job.size() + 1),
        () -> new MismatchedJoin(job, job.size(), last, job.size() + 1).run());
    MismatchedJoin.conclude(job);
  }

  @Scenario(
      id = "rendezvous.fixed-address",
      checks =
          "A root at an IPv4 address, a host name or an IPv6 address is found though it starts"
              + " last; malformed addresses are errors.",
      needs = Capability.ADDRESS,
      ranks = 2)
  void fixedAddress(Job job) {
    Host root = job.rank(0).host();
    joinAt(job, root.address());
    joinAt(job, root.name());
    for (String malformed : List.of("[::1", ":5")) {
      requireRefusal(job.rank(0), malformed);
    }
    job.ranks().forEach(rank -> rank.host().useIpv6());
    joinAt(job, "[" + root.address() + "]");
  }

  /** In new processes, because a stack may choose its interface once. */
  private static void joinAt(Job job, String host) {
    job.ranks().forEach(rank -> rank.process().restart());
    Rank root = job.rank(0);
    JobId id = JobId.at(host + ":" + root.host().unusedPort(), job.size());
    job.during(
        "with the root at " + id.address().orElseThrow(),
        () -> {
          List<Call> early = job.ranks().without(root).within(Jobs.holdTimeout(job)).beginJoin(id);
          job.settle();
          root.beginRoot(id).await();
          job.awaitAll(Jobs.plus(early, List.of(root.beginJoin(id))));
          Jobs.finish(job, job.ranks());
        });
  }

  @Scenario(
      id = "rendezvous.same-port-again",
      checks = "A root can take the fixed port that the last job's root has just left.",
      needs = Capability.ADDRESS,
      ranks = 2)
  void samePortAgain(Job job) {
    Rank root = job.rank(0);
    JobId id = JobId.at(root.host().address() + ":" + root.host().unusedPort(), job.size());
    Runnable run =
        () -> {
          root.beginRoot(id).await();
          job.ranks().join(id);
          Jobs.work(job, job.ranks());
          // The side that closes first keeps the port in TIME_WAIT.
          Call first = root.beginLeave();
          job.settle();
          Jobs.leaveAfterFault(job.ranks(1));
          first.await();
        };
    run.run();
    job.during("in a second job at " + id.address().orElseThrow(), run);
  }

  private static void requireRefusal(Rank root, String malformed) {
    JobId id = JobId.at(malformed, 1);
    if (root.beginRoot(id).succeeds() && root.beginJoin(id).succeeds()) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "malformed-address-refused",
          root + " accepted the malformed address `" + malformed + "`");
    }
    root.beginLeave().succeeds();
  }
}
