package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Communicators with no fault: their data, their children and their ends. */
@CommsScenario(needs = Capability.COMMUNICATORS, parallel = true)
class CommunicatorScenario {
  /** For each run of the episode, of which a leak check makes at least two. */
  private static final int CYCLES = 3;

  /** Several times a stack's usual buffer, and no multiple of it. */
  private static final int LARGE_BYTES = 1_200_004;

  private static final int MOST_BYTES_OF_ALL = 8 << 20;
  private static final int MOST_DISTANCE = 3;

  @Scenario(
      id = "comm.cycles",
      checks =
          "Many inits, splits and destroys leave nothing: also no device or pinned memory, stream"
              + " or event.",
      onlyFor = Group.OFFERED,
      minRanks = 2)
  void cycles(Job job) {
    job.ranks()
        .leaks()
        .warmUp(() -> cycle(job, 0))
        .assertNoneAfter(
            CYCLES + " cycles of init and destroy",
            () -> IntStream.range(0, CYCLES).forEach(number -> cycle(job, number)));
  }

  private static void cycle(Job job, int number) {
    Group group = Group.form(job, number);
    group.work();
    if (number == 0) {
      group.run(group.firstContacts());
    }
    if (number == 0 && Group.splits(job)) {
      group.run(group.copying());
    }
    group.leave();
  }

  @Scenario(
      id = "comm.allreduce",
      checks = "The sums of 1 float to 1 MB of them are right, also in turns on two communicators.",
      onlyFor = Group.OFFERED,
      needs = Capability.ALLREDUCE,
      minRanks = 2)
  void allReduce(Job job) {
    Group first = Group.form(job, 0);
    Group second = Group.form(job, 1);
    overTheTransport(
        job,
        () -> {
          // A size comes twice, which is when stale data fits.
          for (int count : List.of(1, 1027, 1027)) {
            for (Group group : List.of(first, second)) {
              job.during("with a count of " + count, () -> group.allReduce(count).finish(job));
            }
          }
          int many = large(job) / Float.BYTES;
          job.during("with a count of " + many, () -> first.allReduce(many).finish(job));
        });
    second.finish();
    first.finish();
  }

  @Scenario(
      id = "comm.send-recv",
      checks =
          "Data of 1 byte to 1 MB arrives whole: around the ranks at several distances, and one way"
              + " between two.",
      onlyFor = Group.OFFERED,
      needs = Capability.PEER_DATA,
      minRanks = 2)
  void sendAndReceive(Job job) {
    Group group = Group.form(job, 0);
    overTheTransport(
        job,
        () -> {
          job.during(
              "from the last rank to rank 0 alone",
              () -> group.send(job.size() - 1, 0, 4097).finish(job));
          for (int distance = 1; distance < Math.min(job.size(), MOST_DISTANCE + 1); distance++) {
            for (int bytes : distance == 1 ? List.of(1, 4097, 4097, large(job)) : List.of(4097)) {
              Operation exchange = group.exchange(distance, bytes);
              job.during(
                  "with " + bytes + " bytes at a distance of " + distance,
                  () -> exchange.finish(job));
            }
          }
        });
    group.finish();
  }

  private static int large(Job job) {
    return Math.min(LARGE_BYTES, MOST_BYTES_OF_ALL / job.size());
  }

  /** A stack that falls back to sockets has shown nothing about RDMA. */
  private static void overTheTransport(Job job, Runnable traffic) {
    long before = RdmaTraffic.sentBy(job.ranks());
    traffic.run();
    // A card has other counters than Soft-RoCE.
    if (job.stack().usesRdma() && job.rank(0).host().rdmaCounters().containsKey("sent_pkts")) {
      long sent = RdmaTraffic.sentBy(job.ranks()) - before;
      if (sent > 0) {
        job.note("the ranks sent " + sent + " RDMA packets");
      } else if (job.rank(0).host().name().equals(Jobs.last(job).host().name())) {
        throw Unsupported.faultNotSetUp("the ranks share one host, and sent no RDMA packet");
      } else {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "communicator-uses-rdma",
            "the data arrived, but no RDMA packet was sent: the stack did not use the transport"
                + " that it was told to");
      }
    }
  }

  @Scenario(
      id = "comm.split",
      checks =
          "Children have the members of their color in the order of their keys, and work, also"
              + " after their parent has gone.",
      onlyFor = Group.OFFERED,
      needs = Capability.SPLIT,
      minRanks = 4)
  void split(Job job) {
    Group parent = Group.form(job, 0);
    int last = job.size() - 1;
    List<Group> halves =
        IntStream.of(0, 1)
            .mapToObj(
                color ->
                    parent.child(
                        1,
                        IntStream.rangeClosed(0, last)
                            .map(place -> last - place)
                            .filter(place -> place % 2 == color)))
            .toList();
    job.during(
        "after a split into even and odd ranks, with the keys reversed",
        () -> {
          job.awaitAll(
              parent.byPlace(
                  (member, place) ->
                      member.beginSplit(1, OptionalInt.of(place % 2), last - place)));
          halves.forEach(Group::work);
          parent.work();
        });

    Group rest = parent.without(job.rank(0)).child(2);
    job.during(
        "after a split with equal keys, in which rank 0 had no color",
        () -> {
          job.awaitAll(
              parent.byPlace(
                  (member, place) ->
                      member.beginSplit(2, place == 0 ? Group.NONE : OptionalInt.of(7), 0)));
          rest.finish();
        });

    parent.leave();
    job.during("after the parent had gone", () -> halves.forEach(Group::finish));
  }

  @Scenario(
      id = "comm.nonblocking-init",
      checks =
          "With a rank missing, a non-blocking join returns; when that rank comes, the communicator"
              + " gets ready and works.",
      onlyFor = Group.OFFERED,
      needs = Capability.NONBLOCKING,
      minRanks = 2)
  void nonblockingInit(Job job) {
    for (Rank late : job.ranks(job.size() - 1, 0)) {
      Group group = Group.of(job, job.ranks(), 0);
      Group early = group.without(late);
      JobId id = group.root();
      job.during(
          "with " + late + " missing",
          () -> {
            job.awaitAll(early.each(member -> member.beginNonblockingJoin(id)));
            job.settle();
            // Asking must neither block nor give an error.
            early.members().forEach(Group::isReady);
          });
      job.during(
          "after " + late + " had joined late",
          () -> {
            late.communicator(0).beginNonblockingJoin(id).await();
            group.awaitReady();
            group.finish();
          });
    }
  }

  @Scenario(
      id = "comm.destroy-order",
      checks =
          "Ranks of one host destroy two communicators in either order and, unless"
              + " `collective-leave` forbids it, in different orders; nothing is left.",
      onlyFor = Group.OFFERED,
      ranks = 3,
      ranksPerHost = 3)
  void destroyOrder(Job job) {
    boolean together = job.stack().declares("collective-leave");
    if (together) {
      job.note(
          "the stack declares `collective-leave`, so all ranks kept one order; policy.destroy-order"
              + " does not");
    }
    job.ranks()
        .leaks()
        .warmUp(() -> destroyAlike(job, 0))
        .assertNoneAfter(
            "two communicators on one host",
            () -> {
              destroyAlike(job, 0);
              destroyAlike(job, 1);
              if (!together) {
                destroyInOppositeOrders(job);
              }
            });
  }

  @Tag("policy")
  @Scenario(
      id = "policy.destroy-order",
      checks =
          "Ranks of one host destroy two communicators in different orders, although the stack's"
              + " manual may forbid it.",
      onlyFor = Group.OFFERED,
      ranks = 3,
      ranksPerHost = 3)
  void destroyOrderAsAPolicy(Job job) {
    destroyInOppositeOrders(job);
    Group.proveRecovery(job);
  }

  private static List<Group> formTwo(Job job) {
    List<Group> both = List.of(Group.form(job, 0), Group.form(job, 1));
    both.forEach(Group::work);
    return both;
  }

  private static void destroyAlike(Job job, int first) {
    List<Group> both = formTwo(job);
    job.during(
        "when all ranks destroy communicator " + first + " first",
        () -> {
          both.get(first).leave();
          both.get(1 - first).finish();
        });
  }

  /** Each rank goes on to its second as soon as it can, as a program would. */
  private static void destroyInOppositeOrders(Job job) {
    formTwo(job);
    IntUnaryOperator firstOf = rank -> rank == 0 ? 0 : 1;
    job.during(
        "when rank 0 destroys two communicators in another order than the rest",
        () -> {
          List<Call> firsts = new ArrayList<>();
          List<Call> seconds = new ArrayList<>();
          job.ranks()
              .forEach(
                  rank ->
                      firsts.add(rank.communicator(firstOf.applyAsInt(rank.index())).beginLeave()));
          while (!firsts.isEmpty()) {
            job.happensWithin(
                "a rank's first destroy",
                job.timeout(),
                () -> firsts.stream().anyMatch(Call::hasEnded));
            Call next = firsts.stream().filter(Call::hasEnded).findFirst().orElse(firsts.get(0));
            next.await();
            firsts.remove(next);
            seconds.add(
                next.rank().communicator(1 - firstOf.applyAsInt(next.rank().index())).beginLeave());
          }
          job.awaitAll(seconds);
        });
  }

  @Scenario(
      id = "comm.stray",
      checks =
          "After a stray at every listener, a proxy's too, a first send to a new peer works, and so"
              + " does destroy.",
      onlyFor = Group.OFFERED,
      ranks = 2)
  void stray(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    if (job.stack().offers(Capability.PEER_DATA)) {
      afterStrays(
          job,
          behaviour,
          group -> {
            job.during("in the first send to a peer", () -> group.exchange(1, 64).finish(job));
            group.finish();
          });
      return;
    }
    afterStrays(job, behaviour, Group::finish);
    if (job.stack().offers(Capability.ASYNC_ERROR) && job.stack().offers(Capability.ABORT)) {
      afterStrays(job, behaviour, group -> connectWithNoData(job, group));
      job.note("the stack does not declare `peer-data`, so the first send was only queued");
    } else {
      job.note("the stack can neither send nor queue a send, so only its destroy was tried");
    }
  }

  /** A send that no kernel runs would keep a destroy waiting, so this ends with an abort. */
  private static void connectWithNoData(Job job, Group group) {
    job.during(
        "in the first send to a peer",
        () -> {
          for (int sender : List.of(0, 1)) {
            job.awaitAll(
                group.byPlace(
                    (member, place) ->
                        place == sender
                            ? member.beginEnqueue(OptionalInt.of(1 - place), Group.NONE)
                            : member.beginEnqueue(Group.NONE, OptionalInt.of(sender))));
          }
          job.settle();
          group.members().forEach(Group::isReady);
        });
    group.abandon(List.of());
  }

  private static void afterStrays(Job job, Behaviour behaviour, Consumer<Group> rest) {
    Group group = Group.of(job, job.ranks(), 0);
    JobId id = group.root();
    job.awaitAll(group.each(member -> member.beginJoin(id)));
    // A rank's first connection to its own proxy would end an accept that a stray has left waiting.
    group.work();
    StrayVisits strays =
        StrayVisits.visit(StrayVisits.listeners(job.ranks()), behaviour.at(job.stack(), id));
    StrayVisits.requireAny(List.of(strays));
    job.during(
        strays.circumstance(),
        () -> {
          job.settle();
          rest.accept(group);
        });
    strays.leave();
  }

  @Tag("slow")
  @Scenario(
      id = "comm.allocation-sweep",
      checks =
          "When each allocation on the GPU fails in turn, the communicator works or gets an error,"
              + " and leaves nothing; a new one works.",
      onlyFor = Group.OFFERED,
      ranks = 2)
  void allocationSweep(Job job) {
    CallSweep.failEachAllocation(job, Jobs.last(job), new CommunicatorWorkload(job));
  }
}
