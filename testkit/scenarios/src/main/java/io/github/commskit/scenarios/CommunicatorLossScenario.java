package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Communicator;
import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.LeakCheck;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;

/** Communicators with a rank that is missing, dead or frozen. */
@CommsScenario(needs = Capability.COMMUNICATORS, parallel = true)
class CommunicatorLossScenario {
  /** A rank that sleeps between retries looks settled, and may still give a wrong result. */
  private static final Duration TO_GET_STUCK = Duration.ofSeconds(1);

  private enum Loss {
    KILLED,
    FROZEN;

    /** Gives what makes the rank fit for the next communicator. */
    Runnable of(Rank victim) {
      if (this == KILLED) {
        victim.process().restart();
        return () -> {};
      }
      Fault frozen = victim.process().freeze();
      return () -> {
        frozen.undo();
        victim.process().restart();
      };
    }

    String circumstance(Rank victim) {
      return "with " + victim + " " + name().toLowerCase(Locale.ROOT);
    }
  }

  @Scenario(
      id = "comm.shrink",
      checks =
          "A child without a living, a dead or a frozen rank has the right members and works, and"
              + " the parent can be left.",
      onlyFor = Group.OFFERED,
      needs = Capability.SHRINK,
      minRanks = 3)
  void shrink(Job job) {
    job.step(
        "without rank 1, which lives",
        () -> {
          Group parent = Group.form(job, 0);
          parent.work();
          shrinkAround(job, parent, job.rank(1), false).finish();
          parent.finish();
        });
    for (Loss loss : Loss.values()) {
      Rank victim = loss == Loss.KILLED ? job.rank(0) : Jobs.last(job);
      job.step(
          loss.circumstance(victim),
          () -> {
            Group parent = Group.form(job, 0);
            parent.work();
            Runnable after = loss.of(victim);
            Group child = shrinkAround(job, parent, victim, loss == Loss.FROZEN);
            parent.without(victim).each(Communicator::beginLeave).forEach(Call::succeeds);
            job.during("after the parent had gone", child::finish);
            after.run();
          });
    }
  }

  private static Group shrinkAround(Job job, Group parent, Rank excluded, boolean abort) {
    Group rest = parent.without(excluded);
    job.awaitAll(rest.each(member -> member.beginShrink(1, List.of(excluded.index()), abort)));
    Group child = rest.child(1);
    child.work();
    return child;
  }

  @Tag("policy")
  @Scenario(
      id = "policy.shrink-after-error",
      checks =
          "A communicator whose queued collective has met a dead rank can still shrink around it.",
      onlyFor = Group.OFFERED,
      needs = {Capability.SHRINK, Capability.ASYNC_ERROR},
      ranks = 3)
  void shrinkAfterError(Job job) {
    PeerLoss.shortenRdmaRetries(job);
    Rank victim = Jobs.last(job);
    Group parent = Group.form(job, 0);
    parent.connect();
    victim.process().restart();
    job.during(
        "after a collective had been queued with " + victim + " killed",
        () -> {
          parent.without(victim).enqueueAllReduce().forEach(Call::succeeds);
          if (!anyReportsAnError(job, parent.without(victim))) {
            job.note("no rank had reported the death when the communicator was shrunk");
          }
          shrinkAround(job, parent, victim, true).leave();
          parent.without(victim).abandon(List.of());
        });
  }

  @Scenario(
      id = "comm.abort-init",
      checks =
          "Abort ends a join in time and leaves nothing, with a rank missing, also when another has"
              + " died in it.",
      onlyFor = Group.OFFERED,
      needs = Capability.ABORT,
      ranks = 3)
  void abortInit(Job job) {
    job.step(
        "with rank 2 missing",
        () ->
            leaks(job, job.ranks(0, 1))
                .assertNoneAfter(
                    "an aborted init",
                    () -> {
                      Group present = Group.of(job, job.ranks(0, 1), 0);
                      present.abandon(joinInVain(job, present));
                    }));
    job.step(
        "with rank 2 missing and rank 1 killed in its join",
        () ->
            leaks(job, job.ranks(0))
                .assertNoneAfter(
                    "an aborted init",
                    () -> {
                      Group present = Group.of(job, job.ranks(0, 1), 0);
                      List<Call> joins = joinInVain(job, present);
                      job.rank(1).process().restart();
                      job.settle();
                      present.without(job.rank(1)).abandon(joins.subList(0, 1));
                    }));
    Group.proveRecovery(job);
  }

  /** Whether a non-blocking join returns is another scenario's question. */
  private static List<Call> joinInVain(Job job, Group present) {
    boolean nonblocking = job.stack().offers(Capability.NONBLOCKING);
    JobId id = present.members().get(0).root(job.size());
    List<Call> joins =
        present
            .within(Jobs.untilAborted(job))
            .each(member -> nonblocking ? member.beginNonblockingJoin(id) : member.beginJoin(id));
    job.settle();
    if (joins.stream().allMatch(Call::hasEnded)) {
      joins.forEach(Call::await);
      if (!nonblocking || present.members().stream().allMatch(Group::isReady)) {
        throw Unsupported.faultNotSetUp("no join was still waiting for the missing rank");
      }
    }
    return joins;
  }

  @Scenario(
      id = "comm.abort-collective",
      checks = "Abort ends a collective in time and leaves nothing, with a rank dead or frozen.",
      onlyFor = Group.OFFERED,
      needs = Capability.ABORT,
      ranks = 3)
  void abortCollective(Job job) {
    // Queued work comes before a barrier, which a stack with no kernel makes of something else.
    boolean queued =
        !job.stack().offers(Capability.ALLREDUCE) && job.stack().offers(Capability.ASYNC_ERROR);
    Function<Communicator, Call> begin =
        queued
            ? member -> member.beginEnqueue(Group.NONE, Group.NONE)
            : Group.collective(job)
                .orElseThrow(() -> new Unsupported("the stack declares no collective"));
    if (queued && job.stack().usesRdma()) {
      proveQueueing(job, Group::enqueueAllReduce);
    }
    abortAfterEachLoss(job, "an aborted collective", Group::connect, begin, queued);
  }

  @Scenario(
      id = "comm.abort-connect",
      checks =
          "Abort ends a first send in time and leaves nothing, with the peer dead or frozen. Needs"
              + " `peer-data` or `async-error`.",
      onlyFor = Group.OFFERED,
      needs = Capability.ABORT,
      ranks = 2)
  void abortConnect(Job job) {
    boolean queued = !job.stack().offers(Capability.PEER_DATA);
    if (queued && !job.stack().offers(Capability.ASYNC_ERROR)) {
      throw new Unsupported("the stack declares neither `peer-data` nor `async-error`");
    }
    OptionalInt peer = OptionalInt.of(1);
    if (queued) {
      proveQueueing(
          job,
          group ->
              List.of(
                  group.members().get(0).beginEnqueue(peer, Group.NONE),
                  group.members().get(1).beginEnqueue(Group.NONE, OptionalInt.of(0))));
    }
    // With a receive, since a small send may end in a buffer.
    abortAfterEachLoss(
        job,
        "an aborted first send",
        group -> {},
        member ->
            queued
                ? member.beginEnqueue(peer, Group.NONE)
                : member.beginExchange(peer, job.payload(64), peer, 64),
        queued);
  }

  /**
   * An error after a loss shows nothing if it also comes without one. The communicator is a
   * separate one, since work that no kernel ends would hold up the next.
   */
  private static void proveQueueing(Job job, Function<Group, List<Call>> enqueue) {
    job.during(
        "with all ranks healthy",
        () -> {
          Group group = Group.form(job, 0);
          job.awaitAll(enqueue.apply(group));
          job.settle();
          group.members().forEach(Group::isReady);
          group.abandon(List.of());
        });
  }

  /** {@code queued} says that the request only queues its work, and so may answer {@code ok}. */
  private static void abortAfterEachLoss(
      Job job,
      String what,
      Consumer<Group> before,
      Function<Communicator, Call> request,
      boolean queued) {
    Rank victim = Jobs.last(job);
    for (Loss loss : Loss.values()) {
      Runnable episode =
          () -> {
            Group group = Group.formToBeAborted(job);
            before.accept(group);
            Runnable after = loss.of(victim);
            Group rest = group.without(victim);
            List<Call> calls = rest.within(Jobs.untilAborted(job)).each(request);
            job.happensWithin(
                "the requests to get stuck",
                job.scaled(TO_GET_STUCK),
                () -> calls.stream().allMatch(Call::hasEnded));
            job.settle();
            if (!queued) {
              Jobs.rejectResults(calls, victim);
            }
            rest.abandon(calls);
            after.run();
          };
      job.step(
          loss.circumstance(victim),
          () -> leaks(job, job.ranks().without(victim)).assertNoneAfter(what, episode));
    }
    Group.proveRecovery(job);
  }

  private static LeakCheck leaks(Job job, Ranks counted) {
    Runnable clean =
        () -> {
          Group group = Group.formToBeAborted(job);
          group.run(group.firstContacts());
          group.finish();
        };
    return counted.leaks().warmUp(clean).control(clean);
  }

  @Scenario(
      id = "comm.peer-killed",
      checks =
          "With a collective queued, a peer's death shows as an asynchronous error on a survivor; a"
              + " new communicator works.",
      onlyFor = Group.OFFERED,
      needs = Capability.ASYNC_ERROR,
      ranks = 3)
  void peerKilled(Job job) {
    PeerLoss.shortenRdmaRetries(job);
    proveQueueing(job, Group::enqueueAllReduce);
    job.during(
        "with rank 2 killed before the collective was queued", () -> kill(job, job.rank(2), false));
    // A queue pair that only waits hears nothing of its peer's end.
    if (!job.stack().usesRdma()) {
      job.during(
          "with rank 0 killed after the collective was queued", () -> kill(job, job.rank(0), true));
    }
    Group.proveRecovery(job);
  }

  private static void kill(Job job, Rank victim, boolean queueFirst) {
    Group group = Group.form(job, 0);
    group.connect();
    Group rest = group.without(victim);
    if (queueFirst) {
      job.awaitAll(rest.enqueueAllReduce());
      job.settle();
      // An error that comes before the death must not count as word of it.
      rest.members().forEach(Group::isReady);
    }
    victim.process().restart();
    RdmaTraffic.unlessStillRetrying(
        job.ranks().without(victim),
        timeToNotice(job),
        () -> {
          boolean refused =
              !queueFirst
                  && rest.enqueueAllReduce().stream().filter(call -> !call.succeeds()).count() > 0;
          if (!refused && !anyReportsAnError(job, rest)) {
            throw new StackFailure(
                FailureKind.HANG,
                "peer-death-reported",
                "no survivor reports an asynchronous error: "
                    + timeToNotice(job).toMillis()
                    + " ms after "
                    + victim
                    + " was killed, `status` still answers ok, so a program would wait for ever");
          }
        });
    rest.abandon(List.of());
  }

  private static Duration timeToNotice(Job job) {
    return Jobs.holdTimeout(job)
        .plus(job.stack().usesRdma() ? PeerLoss.RDMA_RETRIES : Duration.ZERO);
  }

  private static boolean anyReportsAnError(Job job, Group group) {
    return job.happensWithin(
        "an asynchronous error",
        timeToNotice(job),
        () -> group.members().stream().anyMatch(member -> !member.beginStatus().succeeds()));
  }

  @Scenario(
      id = "comm.split-after-loss",
      checks = "A split after a peer's death is an error, never a crash, with a color or without.",
      onlyFor = Group.OFFERED,
      needs = Capability.SPLIT,
      ranks = 3)
  void splitAfterLoss(Job job) {
    job.step("in a split with rank 2 killed", () -> splitInVain(job, OptionalInt.of(0)));
    job.step("in a split with no color and rank 2 killed", () -> splitInVain(job, Group.NONE));
    Group.proveRecovery(job);
  }

  /** One survivor must learn of it. The other may be waiting for that one, and not for the dead. */
  private static void splitInVain(Job job, OptionalInt color) {
    Rank victim = Jobs.last(job);
    Group rest = Group.form(job, 0).without(victim);
    victim.process().restart();
    List<Call> splits =
        rest.within(Jobs.holdTimeout(job))
            .byPlace((member, place) -> member.beginSplit(1, color, place));
    job.happensWithin(
        "a split to end", Jobs.holdTimeout(job), () -> splits.stream().anyMatch(Call::hasEnded));
    Call first = splits.stream().filter(Call::hasEnded).findFirst().orElse(splits.get(0));
    first.succeeds();
    List<Call> others = splits.stream().filter(call -> !call.equals(first)).toList();
    // A rank that gets no child needs nothing from the dead one.
    Runnable reject = () -> Jobs.rejectResults(color.isPresent() ? splits : List.of(), victim);
    reject.run();
    Jobs.leaveAfterFault(job.ranks(first.rank().index()));
    for (Call other : others) {
      if (other.endsWithin(Jobs.shortTimeout(job))) {
        reject.run();
        Jobs.leaveAfterFault(job.ranks(other.rank().index()));
      } else {
        other.rank().process().restart();
      }
    }
  }
}
