package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Connection;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

@CommsScenario(ranks = 2, needs = Capability.TRANSPORT)
class TransportFaultScenario {
  private static final int SMALL = 1000;

  /** More than sockets buffer at first, so that the write has to wait for a read. */
  private static final int LARGE = 1 << 20;

  @Scenario(
      id = "transport.close-in-flight",
      checks = "Close returns while the peer has a read, then a write, open.")
  void closeInFlight(Job job) {
    job.during(
        "with the peer's read open",
        () -> {
          Link link = Link.open(job);
          Call read = link.in().beginRead(SMALL, Jobs.brief(job).multipliedBy(2));
          if (closeOpposite(job, link.out(), link.in(), read)) {
            link.listener().discard();
          }
        });
    job.during(
        "with the peer's write open",
        () -> {
          Link link = Link.open(job);
          closeOpposite(
              job,
              link.in(),
              link.out(),
              link.out().beginWrite(job.payload(LARGE), Jobs.brief(job).multipliedBy(4)));
          link.listener().discard();
        });
    Link.proveRecovery(job);
  }

  /** Says whether the waiting rank's process is still the same. */
  private static boolean closeOpposite(Job job, Connection closing, Connection waiting, Call open) {
    job.settle();
    closing.discard();
    return Link.abandon(job, waiting, open);
  }

  @Scenario(
      id = "transport.peer-killed",
      checks = "When the peer is killed, a read ends with an error, and close returns.",
      needs = Capability.DEADLINE)
  void peerKilled(Job job) {
    job.during(
        "with the writer killed",
        () -> {
          Link link = Link.open(job);
          link.use();
          job.rank(0).process().restart();
          expectNothingToRead(job, link);
          link.in().discard();
          link.listener().discard();
        });
    job.during(
        "with the reader killed",
        () -> {
          Link link = Link.open(job, job.rank(1), job.rank(0));
          link.use();
          job.rank(0).process().restart();
          link.out().beginWrite(job.payload(SMALL), Jobs.brief(job)).succeeds();
          link.out().discard();
        });
    Link.proveRecovery(job);
  }

  @Scenario(
      id = "transport.partitioned",
      checks = "When the peer is cut off, a read ends with an error, and close returns.",
      needs = Capability.DEADLINE)
  void partitioned(Job job) {
    cut(job, "with the two ranks cut off", host -> host.partitionFrom(job.ranks()));
  }

  @Scenario(
      id = "transport.rdma-cut",
      checks =
          "When RoCE packets are dropped and TCP is not, a read ends with an error, and close"
              + " returns.",
      needs = Capability.DEADLINE,
      onlyFor = Scenario.RDMA)
  void rdmaCut(Job job) {
    cut(job, "with RoCE cut and TCP left alone", host -> host.cutRdmaFrom(job.ranks()));
  }

  @Scenario(
      id = "transport.lossy",
      checks = "Data arrives whole although packets are lost.",
      onlyFor = Scenario.RDMA)
  void lossy(Job job) {
    impair(job, "with 5% of the packets lost", () -> job.rank(1).host().losePackets(5));
  }

  @Scenario(
      id = "transport.delayed",
      checks = "Data arrives whole although packets are late.",
      onlyFor = Scenario.RDMA)
  void delayed(Job job) {
    impair(job, "with packets 20 ms late", () -> job.rank(0).host().delay(Duration.ofMillis(20)));
  }

  private static void cut(Job job, String circumstance, Function<Host, PacketFault> cutting) {
    Link link = Link.open(job);
    link.use();
    PacketFault cut = cutting.apply(job.rank(0).host());
    job.during(
        circumstance,
        () -> {
          Call write = link.out().beginWrite(job.payload(SMALL), Jobs.brief(job));
          boolean arrived = link.in().beginRead(SMALL, Jobs.brief(job)).succeeds();
          write.succeeds();
          requireHit(cut);
          if (arrived) {
            throw readFromNowhere(link);
          }
          link.discard();
        });
    cut.undo();
    Link.proveRecovery(job);
  }

  private static void impair(Job job, String circumstance, Supplier<PacketFault> impairing) {
    Link link = Link.open(job);
    link.use();
    PacketFault fault = impairing.get();
    job.during(circumstance, () -> IntStream.range(0, 4).forEach(round -> link.transfer(32 << 10)));
    requireHit(fault);
    fault.undo();
    link.useAndClose();
  }

  private static void requireHit(PacketFault fault) {
    if (fault.packets() == 0) {
      throw new Unsupported("the transport's data does not take the path that the fault is on");
    }
  }

  private static void expectNothingToRead(Job job, Link link) {
    if (link.in().beginRead(SMALL, Jobs.brief(job)).succeeds()) {
      throw readFromNowhere(link);
    }
  }

  private static StackFailure readFromNowhere(Link link) {
    return new StackFailure(
        link.in().rank() + " answered `read` with ok, although no message can have reached it");
  }
}
