package io.github.commskit.scenarios;

import io.github.commskit.CommsScenario;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Port;
import io.github.commskit.Program;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.Stray;
import io.github.commskit.SystemCallFault;
import io.github.commskit.SystemCalls;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** For programs that speak no protocol. Each is judged by its ranks' exits. */
@Tag("program")
@CommsScenario(parallel = true)
class ProgramScenario {
  private static final int SLOW_KILOBITS = 20_000;
  private static final int LOST_PERCENT = 2;
  private static final int FEW_BYTES = 3;

  /** Of one rank: far more than any handshake takes. */
  private static final int MOST_SHORT_CALLS = 5000;

  private static final int MOST_INTERRUPTIONS = 200;

  /** The strays that need to know no handshake. */
  enum Visitor {
    CLOSE,
    RESET,
    PARTIAL,
    WRONG_COOKIE,
    JUNK,
    HTTP,
    SILENT,
    LATE,
    PAIRED;

    List<Stray> strays() {
      return Behaviour.valueOf(name())
          .strays(
              () -> {
                throw new IllegalStateException(this + " needs a handshake");
              });
    }
  }

  /**
   * It runs first, by its name, and alone, because the other scenarios take their limits from it.
   */
  @Tag("alone")
  @Scenario(id = "program.runs", checks = "Every rank exits with status 0.")
  void aCleanRun(Job job) {
    long sent = RdmaTraffic.sentBy(job.ranks());
    Duration took = job.cleanRunTime();
    // A card has other counters than Soft-RoCE.
    if (job.rank(0).host().rdmaCounters().containsKey("sent_pkts")) {
      sent = RdmaTraffic.sentBy(job.ranks()) - sent;
      job.note(sent == 0 ? "warning: it sent no RDMA packet" : "it sent " + sent + " RDMA packets");
    }
    job.note("it took " + took.toMillis() + " ms");
  }

  @Scenario(
      id = "program.stray",
      checks =
          "A stray at every listener, while the last rank is held back, does not disturb the run.",
      minRanks = 2)
  void stray(Job job, Visitor visitor) {
    ProgramRun run = ProgramRun.prepareOnSeveralHosts(job);
    run.during(run.heldBack(run.last()), () -> run.startWithout(run.last()));
    List<Port> ports =
        run.without(run.last()).stream()
            .flatMap(program -> program.process().listeners().stream())
            .toList();
    // A server that takes the stray for its client may exit with 0, and the real client would be
    // blamed.
    List<Program> visited =
        run.programs().stream()
            .filter(
                program ->
                    ports.stream().anyMatch(port -> port.rank().index() == program.rank().index()))
            .toList();
    visited.forEach(program -> program.mustStay(true));
    StrayVisits strays = StrayVisits.visit(ports, visitor.strays());
    StrayVisits.requireAny(List.of(strays));
    run.during(
        strays.circumstance() + ", " + run.heldBack(run.last()),
        () -> {
          job.settle();
          // An exit ends this wait.
          job.happensWithin(
              "an exit after the stray",
              ports.stream().allMatch(Port::isOpen) ? Duration.ZERO : run.hold(),
              () -> false);
          visited.forEach(program -> program.mustStay(false));
          run.last().start();
          run.awaitSuccess();
        });
  }

  @Scenario(
      id = "program.late-rank",
      checks = "The run succeeds when the last rank starts late, and when rank 0 does.",
      minRanks = 2)
  void lateRank(Job job) {
    startLate(job, ProgramRun::last);
    if (job.stack().declares("rank-0-first")) {
      job.note("rank 0 cannot be late, since the others start after it");
    } else {
      startLate(job, run -> run.programs().get(0));
    }
  }

  private static void startLate(Job job, Function<ProgramRun, Program> choice) {
    ProgramRun run = ProgramRun.prepareOnSeveralHosts(job);
    Program late = choice.apply(run);
    run.during(
        run.heldBack(late),
        () -> {
          run.startWithout(late);
          late.start();
          run.awaitSuccess();
        });
  }

  @Scenario(
      id = "program.peer-killed",
      checks =
          "When the last or the first rank is killed midway, the others end in time, as"
              + " `comms.survivors` says, and not by a memory fault.",
      minRanks = 2)
  void peerKilled(Job job) {
    new ProgramLoss(job).kill();
  }

  @Scenario(
      id = "program.frozen",
      checks =
          "When the last or the first rank stands still midway, the program ends as"
              + " `comms.survivors` says, or goes on after it.",
      minRanks = 2)
  void frozen(Job job) {
    new ProgramLoss(job).interrupt("was frozen", victim -> victim.process().freeze());
  }

  @Scenario(
      id = "program.partitioned",
      checks =
          "When the last or the first rank is cut off midway, the program ends as `comms.survivors`"
              + " says, or goes on after it.",
      minRanks = 2,
      ranksPerHost = 1)
  void partitioned(Job job) {
    new ProgramLoss(job)
        .interrupt("was cut off", victim -> victim.rank().host().partitionFrom(job.ranks()));
  }

  @Scenario(
      id = "program.rdma-cut",
      checks =
          "When RoCE packets are dropped midway and TCP is not, the program ends as"
              + " `comms.survivors` says, or goes on after it.",
      onlyFor = Scenario.RDMA,
      minRanks = 2,
      ranksPerHost = 1)
  void rdmaCut(Job job) {
    ProgramLoss loss = new ProgramLoss(job);
    if (!loss.isOnRdma()) {
      throw Unsupported.faultNotSetUp("the program's work does not go over RDMA");
    }
    loss.interrupt(
        "had lost its RDMA link", victim -> victim.rank().host().cutRdmaFrom(job.ranks()));
  }

  @Scenario(
      id = "program.server-leaks",
      checks =
          "After clients that end well, are killed midway, or are strays, the server holds what it"
              + " held before, and serves.",
      onlyFor = "server",
      minRanks = 2)
  void serverLeaks(Job job) {
    new ServerLeaks(job)
        .check(Stream.of(Visitor.values()).flatMap(visitor -> visitor.strays().stream()).toList());
  }

  @Tag("slow")
  @Scenario(
      id = "program.error-sweep",
      checks =
          "When each socket, verbs and RDMA CM call of the last and the first rank fails in turn,"
              + " nothing crashes or hangs.")
  void errorSweep(Job job) {
    new ProgramCallSweep(job).run();
  }

  @Scenario(
      id = "program.slow-link",
      checks = "The run succeeds over a rate-limited link with some loss.",
      minRanks = 2,
      ranksPerHost = 1)
  void slowLink(Job job) {
    ProgramRun run = ProgramRun.prepare(job);
    Host slow = job.rank(1).host();
    List<PacketFault> faults =
        List.of(slow.limitRate(SLOW_KILOBITS), slow.losePackets(LOST_PERCENT));
    run.during(
        "with rank 1 on a slow and lossy link",
        () -> {
          run.start();
          run.finishUnder(faults, fault -> false);
        });
    if (faults.get(1).packets() == 0) {
      throw Unsupported.faultNotSetUp("rank 1 got too few packets to lose one");
    }
  }

  @Tag("policy")
  @Scenario(
      id = "program.ipv6",
      checks = "The run succeeds on hosts with IPv6 alone.",
      minRanks = 2)
  void ipv6(Job job) {
    job.cleanRunTime();
    if (job.stack().usesRdma()) {
      throw Unsupported.faultNotSetUp(
          "another address would change the numbers of the RDMA device's GIDs, which commands"
              + " name");
    }
    for (Rank rank : job.ranks()) {
      rank.host().removeIpv4();
      rank.host().useIpv6();
    }
    ProgramRun run = ProgramRun.prepare(job);
    // Whatever connects here does so by IPv6, or on loopback.
    List<SystemCallFault> connects =
        run.programs().stream()
            .map(program -> ProgramRun.callsOf(program, "connect").record())
            .toList();
    run.during(
        "on hosts with IPv6 alone",
        () -> {
          run.start();
          run.finishUnder(connects, calls -> calls.hits() > 0);
        });
    if (connects.stream().allMatch(calls -> calls.hits() == 0)) {
      throw Unsupported.faultNotSetUp("the ranks connect to nothing");
    }
  }

  @Scenario(
      id = "program.short-io",
      checks = "The run succeeds when each read and write of a TCP socket moves 3 bytes at most.")
  void shortIo(Job job) {
    withEveryCall(
        job,
        calls -> calls.shorten(FEW_BYTES),
        MOST_SHORT_CALLS,
        "with reads and writes of " + FEW_BYTES + " bytes at most",
        "the ranks make no read or write on a TCP socket that a kernel could cut short");
  }

  @Scenario(
      id = "program.interrupted",
      checks = "The run succeeds when each socket call that can block first ends with EINTR.")
  void interrupted(Job job) {
    withEveryCall(
        job,
        SystemCalls::interrupt,
        MOST_INTERRUPTIONS,
        "with each call that can block ending with EINTR once",
        "the ranks make no socket call that a signal could interrupt: one that has to wait, in a"
            + " process with a signal handler");
  }

  private static void withEveryCall(
      Job job,
      Function<SystemCalls, SystemCallFault> fault,
      int mostHits,
      String circumstance,
      String ifNoneIsHit) {
    ProgramRun run = ProgramRun.prepare(job);
    List<SystemCallFault> faults =
        run.programs().stream().map(program -> fault.apply(ProgramRun.callsOf(program))).toList();
    run.during(
        circumstance,
        () -> {
          // With one rank a little late, the others are sure to wait in some call.
          run.without(run.last()).forEach(Program::start);
          job.settle();
          // What a rank has met while it waited does not count.
          Map<SystemCallFault, Integer> most =
              faults.stream()
                  .collect(Collectors.toMap(each -> each, each -> each.hits() + mostHits));
          run.last().start();
          run.finishUnder(faults, each -> each.hits() > most.getOrDefault(each, 0));
        });
    if (faults.stream().allMatch(each -> each.hits() == 0)) {
      throw Unsupported.faultNotSetUp(ifNoneIsHit);
    }
  }
}
