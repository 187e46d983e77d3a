package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;

/** Good behaviour towards peers and networks, which a correct stack may decline. */
@Tag("policy")
@CommsScenario(parallel = true)
class PolicyScenario {
  /** The kernel gives a neighbour up after 3 s, and then fails the connect. */
  private static final Duration NO_ROUTE = Duration.ofMillis(4500);

  private static final List<String> PLACE_VARIABLES =
      List.of(
          "COMMS_ADDRESS",
          "COMMS_IFNAME",
          "NCCL_SOCKET_IFNAME",
          "MSCCLPP_SOCKET_IFNAME",
          "GLOO_SOCKET_IFNAME",
          "FI_TCP_IFACE",
          "FI_NET_IFACE",
          "FI_SOCKETS_IFACE",
          "FI_VERBS_IFACE");

  @Scenario(
      id = "policy.no-route",
      checks = "A job forms although its root has no route for 4.5 s.",
      needs = Capability.JOIN,
      ranks = 2,
      ranksPerHost = 1)
  void noRoute(Job job) {
    Duration timeout = noRouteTimeout(job);
    WaitingRoot root = WaitingRoot.start(job, timeout);
    withNoRoute(
        job,
        job.rank(0),
        () -> job.rank(1).within(timeout).beginJoin(root.id()),
        () ->
            root.early().isEmpty()
                ? job.rank(0).within(Jobs.holdTimeout(job)).beginJoin(root.id())
                : root.early().get(0));
    Jobs.finish(job, job.ranks());
  }

  @Scenario(
      id = "policy.no-route",
      checks = "A connection opens although its listener has no route for 4.5 s.",
      needs = Capability.TRANSPORT,
      ranks = 2,
      ranksPerHost = 1)
  void noRouteOnTransport(Job job) {
    Link link = Link.prepare(job, job.rank(0), job.rank(1));
    withNoRoute(
        job,
        job.rank(1),
        () -> link.out().beginOpen(noRouteTimeout(job)),
        () -> link.in().beginOpen(Jobs.holdTimeout(job)));
    link.useAndClose();
  }

  /** Covers the wait for the first ARP request, the time with no route, and the connect after. */
  private static Duration noRouteTimeout(Job job) {
    return Jobs.holdTimeout(job).multipliedBy(2).plus(NO_ROUTE);
  }

  private static void withNoRoute(
      Job job, Rank target, Supplier<Call> caller, Supplier<Call> afterwards) {
    PacketFault silence = target.host().silenceArp();
    Call call = caller.get();
    // An `ok` does not end the fault: the stack may still be connecting in the background.
    BooleanSupplier failed = () -> call.hasEnded() && !call.succeeds();
    // The kernel gives up 3 s after its first request, and a stack may connect late.
    job.happensWithin(
        "an ARP request between the ranks",
        Jobs.holdTimeout(job),
        () -> failed.getAsBoolean() || silence.packets() > 0);
    if (silence.packets() == 0) {
      throw Unsupported.faultNotSetUp(
          "neither rank asked for the other's address"
              + (failed.getAsBoolean()
                  ? ", and " + call.rank() + " answered: " + call.line()
                  : ""));
    }
    job.happensWithin("the connect to fail", NO_ROUTE, failed);
    silence.undo();
    job.during(
        "after " + target + " had no route for a few seconds",
        () -> job.awaitAll(List.of(call, afterwards.get())));
  }

  @Scenario(
      id = "policy.early-leave",
      checks =
          "When the root's rank leaves as soon as it has joined, the others still join, also a late"
              + " one.",
      needs = Capability.JOIN,
      minRanks = 3)
  void earlyLeave(Job job) {
    Rank late = Jobs.last(job);
    JobId id = job.rank(0).root();
    List<Call> joins =
        new ArrayList<>(job.ranks().without(late).within(Jobs.holdTimeout(job)).beginJoin(id));
    Call first = joins.remove(0);
    boolean waitsForAll = !first.endsWithin(Jobs.shortTimeout(job));
    if (waitsForAll) {
      joins.add(late.beginJoin(id));
    }
    first.await();
    job.ranks(0).leave();
    if (!waitsForAll) {
      joins.add(late.beginJoin(id));
    }
    job.during("after rank 0 had joined and left at once", () -> job.awaitAll(joins));
    Jobs.leaveAfterFault(job.ranks());
  }

  @Scenario(
      id = "policy.port-zero",
      checks = "A root at port 0 takes a free port, and gives an id that works.",
      needs = {Capability.JOIN, Capability.ADDRESS},
      ranks = 1)
  void portZero(Job job) {
    Rank rank = job.rank(0);
    job.during(
        "with the root at port 0",
        () -> {
          byte[] id =
              HexFormat.of()
                  .parseHex(rank.beginRoot(JobId.at(rank.host().address() + ":0", 1)).value("id"));
          job.ranks().join(JobId.of(id, 1));
          Jobs.finish(job, job.ranks());
        });
  }

  @Scenario(
      id = "policy.own-interface",
      checks = "With no interface named, a job forms on hosts whose own name means 127.0.1.1.",
      needs = Capability.JOIN,
      ranks = 2,
      ranksPerHost = 1)
  void ownInterface(Job job) {
    withNoInterfaceNamed(job, new JobWorkload(job));
  }

  @Scenario(
      id = "policy.own-interface",
      checks =
          "With no interface named, a connection opens between hosts whose own name means"
              + " 127.0.1.1.",
      needs = Capability.TRANSPORT,
      ranks = 2,
      ranksPerHost = 1)
  void ownInterfaceOnTransport(Job job) {
    withNoInterfaceNamed(job, new LinkWorkload(job));
  }

  private static void withNoInterfaceNamed(Job job, Workload workload) {
    for (Rank rank : job.ranks()) {
      rank.host().mapOwnName("127.0.1.1");
      PLACE_VARIABLES.forEach(rank.process()::unsetVariable);
    }
    job.during(
        "with no interface named, on hosts whose own name means 127.0.1.1", workload::runClean);
  }

  @Scenario(
      id = "policy.forked-child",
      checks =
          "A peer that notices when a rank leaves does so too when a forked child holds that rank's"
              + " sockets.",
      needs = Capability.BARRIER,
      ranks = 2)
  void forkedChild(Job job) {
    compareWithCopiesHeld(
        job,
        "left",
        hold -> {
          Jobs.form(job);
          Rank peer = job.rank(1).within(Jobs.untilAborted(job));
          Call waiting =
              Jobs.gathers(job) ? peer.beginAllGather(job.payload(16)) : peer.beginBarrier();
          hold.accept(waiting);
          if (!job.rank(0).beginLeave().endsWithin(job.timeout())) {
            throw Unsupported.faultNotSetUp("rank 0 does not leave before rank 1 does");
          }
          return waiting;
        },
        () -> Jobs.leaveAfterFault(job.ranks()));
  }

  @Scenario(
      id = "policy.forked-child",
      checks =
          "A reader that notices a close does so too when a forked child holds the closing rank's"
              + " sockets.",
      needs = Capability.TRANSPORT,
      ranks = 2)
  void forkedChildOnTransport(Job job) {
    compareWithCopiesHeld(
        job,
        "closed",
        hold -> {
          Link link = Link.open(job);
          link.use();
          Call read = link.in().beginRead(Link.USUAL_BYTES, Jobs.untilAborted(job));
          hold.accept(read);
          link.out().close();
          return read;
        },
        () -> {});
  }

  /**
   * {@code ending} gives rank 1's open request, and shows it to its argument just before rank 0
   * goes.
   */
  private static void compareWithCopiesHeld(
      Job job, String gone, Function<Consumer<Call>, Call> ending, Runnable release) {
    Consumer<Call> requireOpen =
        call -> {
          job.settle();
          if (call.hasEnded()) {
            throw Unsupported.faultNotSetUp("rank 1's request ended before rank 0 had " + gone);
          }
        };
    if (!ending.apply(requireOpen).endsWithin(Jobs.shortTimeout(job).multipliedBy(4))) {
      throw Unsupported.faultNotSetUp(
          "even with no child, rank 1 does not notice that rank 0 has " + gone);
    }
    release.run();
    Consumer<Call> hold = requireOpen.andThen(call -> job.rank(0).process().holdSocketCopies());
    if (!ending.apply(hold).endsWithin(job.timeout())) {
      throw new StackFailure(
          FailureKind.HANG,
          "close-noticed-despite-child",
          "rank 1 hangs: it does not notice that rank 0 has "
              + gone
              + " while a forked child holds rank 0's sockets; `shutdown` before `close` would tell"
              + " it");
    }
  }
}
