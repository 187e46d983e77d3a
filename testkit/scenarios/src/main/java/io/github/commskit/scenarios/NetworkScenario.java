package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Fault;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

@CommsScenario(parallel = true)
class NetworkScenario {
  private static final int BACKLOG = 1;
  private static final int SLOW_KILOBITS = 20_000;
  private static final int LOST_PERCENT = 2;
  private static final int MOST_SLOW_ROUNDS = 20;
  private static final int SLOW_ROUND_BYTES = 512 << 10;

  /** Room for TCP to resend a few lost SYNs, which takes it 1, 3 and 7 seconds. */
  private static final Duration RETRANSMISSIONS = Duration.ofSeconds(8);

  @Scenario(
      id = "network.ipv6",
      checks = "A job works with IPv6 alone.",
      needs = Capability.ROOT,
      minRanks = 2)
  void ipv6(Job job) {
    for (Rank rank : job.ranks()) {
      rank.host().removeIpv4();
      rank.host().useIpv6();
    }
    job.during("on hosts with IPv6 alone", () -> runAndConnect(job));
  }

  @Scenario(
      id = "network.extra-interface",
      checks = "The named interface is used, although an unroutable one sorts first.",
      needs = Capability.ROOT,
      minRanks = 2,
      ranksPerHost = 1)
  void extraInterface(Job job) {
    for (Rank rank : job.ranks()) {
      // Reserved for benchmarks, and a subnet per rank, so that nothing can answer.
      rank.host().addInterface("aaa0", "198.18." + rank.index() + ".1/24");
    }
    job.during(
        "on hosts whose first interface has no route to the others", () -> runAndConnect(job));
  }

  @Scenario(
      id = "network.silent-resolver",
      checks = "A job with numeric addresses forms in time although the name server never answers.",
      needs = Capability.ROOT,
      ranks = 2)
  void silentResolver(Job job) {
    withSilentResolver(job, new JobWorkload(job));
  }

  @Scenario(
      id = "network.silent-resolver",
      checks = "A connection opens in time although the name server never answers.",
      needs = Capability.TRANSPORT,
      ranks = 2)
  void silentResolverOnTransport(Job job) {
    withSilentResolver(job, new LinkWorkload(job));
  }

  private static void withSilentResolver(Job job, Workload workload) {
    for (Rank rank : job.ranks()) {
      rank.host().silenceResolver();
      // The C library's longest wait, so that the verdict does not depend on comms.timeout.
      rank.process().setVariable("RES_OPTIONS", "timeout:30 attempts:5");
    }
    job.during("on hosts whose name server never answers", workload::runClean);
  }

  @Scenario(
      id = "network.few-ports",
      checks =
          "On a host with one or two free ports, a job works or gets an error, and leaves nothing;"
              + " a new job works. Needs `deadline` or `abort`.",
      needs = Capability.JOIN,
      ranks = 2,
      ranksPerHost = 1)
  void fewPorts(Job job) {
    Jobs.requireDeadlineOrAbort(job);
    Workload workload = new JobWorkload(job);
    Host host = job.rank(1).host();
    // A leak check runs its episode at least twice, so taking turns tries both counts.
    Iterator<Integer> counts = Stream.iterate(1, count -> 3 - count).iterator();
    job.ranks()
        .leaks()
        .warmUp(workload::runClean)
        .control(workload::runClean)
        .assertNoneAfter(
            "a job in which rank 1 ran out of ports",
            () -> {
              int first = host.unusedPort();
              Fault shortage =
                  host.setSysctl(
                      "net.ipv4.ip_local_port_range", first + " " + (first + counts.next() - 1));
              workload.attempt();
              shortage.undo();
            });
    Jobs.proveRecovery(job);
  }

  private static void runAndConnect(Job job) {
    Jobs.form(job);
    Jobs.proveHealth(job, job.ranks());
  }

  @Tag("long")
  @Scenario(
      id = "network.backlog",
      checks = "Ranks that overflow a paused root's accept queue all join.",
      needs = Capability.ROOT,
      minRanks = 4,
      ranksPerHost = 1)
  void backlog(Job job) {
    Rank first = job.rank(0);
    // The root may stay paused through two waits, for its queue to fill and to overflow.
    Duration timeout =
        Jobs.holdTimeout(job).plus(job.timeout().multipliedBy(2)).plus(RETRANSMISSIONS);
    List<Fault> faults =
        new ArrayList<>(
            List.of(
                first.host().setSysctl("net.core.somaxconn", String.valueOf(BACKLOG)),
                first.host().setSysctl("net.ipv4.tcp_abort_on_overflow", "1")));
    WaitingRoot root = WaitingRoot.start(job, timeout);
    long before = first.host().listenOverflows();
    faults.add(first.process().freeze());
    long pausedAt = System.nanoTime();
    job.during(
        "after the root's accept queue had overflowed",
        () -> {
          List<Call> others = overfill(job, root, timeout);
          boolean overflowed =
              job.happensWithin(
                  "the accept queue to overflow",
                  job.timeout(),
                  () -> first.host().listenOverflows() > before);
          // Long enough for a connect that does not wait for a second SYN to give up.
          job.happensWithin(
              "a rank to give up",
              Jobs.shortTimeout(job),
              () -> others.stream().anyMatch(Call::hasEnded));
          faults.forEach(Fault::undo);
          // TCP doubles its wait, so the next SYN may be as far off as the pause was long.
          // More ranks than the queue holds may overflow it again, and need the whole timeout.
          Duration rest =
              others.size() > 2 * (BACKLOG + 1)
                  ? timeout
                  : job.timeout()
                      .plus(
                          Collections.max(
                              List.of(
                                  RETRANSMISSIONS,
                                  Duration.ofNanos(System.nanoTime() - pausedAt))));
          job.awaitAll(
              Jobs.plus(
                  others,
                  root.early().isEmpty()
                      ? List.of(first.within(rest).beginJoin(root.id()))
                      : root.early()));
          Jobs.proveHealth(job, job.ranks().within(timeout));
          if (!overflowed) {
            throw Unsupported.faultNotSetUp(
                "the ranks never filled the paused root's accept queue");
          }
        });
  }

  /**
   * A full queue only ignores a new connection. It resets one whose handshake began while there was
   * room, so rank 1's is held half-way until the others have filled the queue.
   */
  private static List<Call> overfill(Job job, WaitingRoot root, Duration timeout) {
    Rank halfWay = job.rank(1);
    PacketFault hold = job.rank(0).host().holdHandshakesFrom(halfWay);
    Call held = halfWay.within(timeout).beginJoin(root.id());
    job.settle();
    List<Call> rest =
        job.ranks().without(job.rank(0)).without(halfWay).within(timeout).beginJoin(root.id());
    job.happensWithin(
        "the accept queue to fill",
        job.timeout(),
        () -> root.ports().stream().anyMatch(port -> port.waiting() > BACKLOG));
    hold.undo();
    return Jobs.plus(List.of(held), rest);
  }

  @Scenario(
      id = "network.slow-link",
      checks = "A job works over a rate-limited link with some loss.",
      needs = Capability.JOIN,
      minRanks = 2,
      ranksPerHost = 1)
  void slowLink(Job job) {
    Host slow = job.rank(1).host();
    slow.limitRate(SLOW_KILOBITS);
    PacketFault loss = slow.losePackets(LOST_PERCENT);
    Ranks ranks = job.ranks().within(job.timeout().plus(RETRANSMISSIONS));
    job.during(
        "with rank 1 on a slow and lossy link",
        () -> {
          ranks.join(job.rank(0).root());
          for (int round = 0;
              round < MOST_SLOW_ROUNDS && (round == 0 || loss.packets() == 0);
              round++) {
            moveData(job, ranks);
          }
          Jobs.proveHealth(job, ranks);
        });
    if (loss.packets() == 0) {
      throw Unsupported.faultNotSetUp("the stack's collectives sent nothing over the network");
    }
  }

  private static void moveData(Job job, Ranks ranks) {
    if (Jobs.gathers(job)) {
      ranks.allGather(SLOW_ROUND_BYTES / job.size());
    } else if (job.stack().offers(Capability.ALLREDUCE)) {
      Group.of(job, ranks, 0).allReduce(SLOW_ROUND_BYTES / job.size() / Float.BYTES).finish(job);
    } else {
      Jobs.work(job, ranks);
    }
  }
}
