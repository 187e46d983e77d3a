package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Scenario;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

@CommsScenario(ranks = 2, needs = Capability.TRANSPORT, parallel = true)
class TransportFaultScenario {
  /** The largest message that every transport must take. */
  private static final int LARGE = 1 << 20;

  /** Together, several times what Linux lets a TCP connection buffer. */
  private static final int MOST_WRITES = 32;

  private static final int LATE_WRITES = 3;

  @Scenario(
      id = "transport.close-in-flight",
      checks = "Close returns while the peer has a read, then a write, open, and nothing is left.")
  void closeInFlight(Job job) {
    // A stack that blocks with no deadline is restarted on the waiting side, so that is not
    // counted.
    boolean both = job.stack().offers(Capability.DEADLINE);
    Link.faultLeaks(job, both ? job.ranks() : job.ranks(0))
        .assertNoneAfter(
            "closes with the peer's request open",
            () -> {
              job.during("with the peer's read open", () -> closeOppositeRead(job));
              job.during("with the peer's write open", () -> closeOppositeWrite(job));
            });
    Link.proveRecovery(job);
  }

  private static void closeOppositeRead(Job job) {
    Link link = Link.open(job);
    Call read = link.in().beginRead(Link.USUAL_BYTES, Jobs.shortTimeout(job).multipliedBy(6));
    job.settle();
    if (read.hasEnded() && read.succeeds()) {
      throw link.readFromNowhere();
    } else if (read.hasEnded()) {
      throw Unsupported.faultNotSetUp(
          "no read stays in flight: with nobody writing, it fails with: "
              + read.error().orElse(""));
    }
    link.out().discard();
    if (Link.abandon(job, link.in(), read)) {
      link.listener().discard();
    }
  }

  private static void closeOppositeWrite(Job job) {
    Link link = Link.open(job, job.rank(1), job.rank(0));
    Call write = writeUntilOneWaits(job, link);
    link.in().discard();
    Link.abandon(job, link.out(), write);
    link.listener().discard();
  }

  /** Nobody reads, so the buffers fill. Gives a write that is open in a rank that has settled. */
  private static Call writeUntilOneWaits(Job job, Link link) {
    byte[] message = job.payload(LARGE);
    for (int written = 0; written < MOST_WRITES; written++) {
      Call write = link.out().beginWrite(message, Jobs.shortTimeout(job).multipliedBy(6));
      if (!write.endsWithin(Jobs.shortTimeout(job))) {
        job.settle();
      }
      if (!write.hasEnded()) {
        return write;
      }
      if (!write.succeeds()) {
        throw Unsupported.faultNotSetUp(
            "no write stays in flight: with nobody reading, it fails with: "
                + write.error().orElse(""));
      }
    }
    throw Unsupported.faultNotSetUp(
        "no write stays in flight: the stack took " + MOST_WRITES + " MiB that nobody read");
  }

  @Scenario(
      id = "transport.write-after-close",
      checks = "Writes to a reader that has closed, or has been killed, raise no fatal signal.")
  void writeAfterClose(Job job) {
    PeerLoss.shortenRdmaRetries(job);
    job.during("after the reader had closed", () -> writeAfter(job, link -> link.in().close()));
    job.during(
        "after the reader had been killed",
        () -> writeAfter(job, link -> link.in().rank().process().restart()));
    Link.proveRecovery(job);
  }

  /** The first write draws the peer's reset, and only a later one meets it. */
  private static void writeAfter(Job job, Consumer<Link> readersEnd) {
    Link link = Link.open(job);
    link.use();
    readersEnd.accept(link);
    Call write;
    int writes = 0;
    do {
      job.settle();
      write = link.out().beginWrite(job.payload(Link.USUAL_BYTES), Jobs.shortTimeout(job));
      writes++;
    } while (Jobs.stillOpenAfter(job, List.of(write), Jobs.shortTimeout(job)).isEmpty()
        && writes < LATE_WRITES);
    job.settle();
    Link.abandon(job, link.out(), write);
  }

  @Scenario(
      id = "transport.lossy",
      checks = "Data arrives whole although packets are lost, and nothing is left.",
      onlyFor = Scenario.RDMA,
      ranksPerHost = 1)
  void lossy(Job job) {
    impair(job, "5% of the packets lost", () -> job.rank(1).host().losePackets(5));
  }

  @Scenario(
      id = "transport.delayed",
      checks = "Data arrives whole although packets are late, and nothing is left.",
      onlyFor = Scenario.RDMA,
      ranksPerHost = 1)
  void delayed(Job job) {
    impair(job, "packets 20 ms late", () -> job.rank(0).host().delay(Duration.ofMillis(20)));
  }

  private static void impair(Job job, String impairment, Supplier<PacketFault> impairing) {
    Link.faultLeaks(job, job.ranks())
        .assertNoneAfter(
            "a connection with " + impairment,
            () -> {
              Link link = Link.open(job);
              link.use();
              PacketFault fault = impairing.get();
              job.during(
                  "with " + impairment,
                  () -> IntStream.range(0, 4).forEach(round -> link.transfer(32 << 10)));
              Link.requireHit(fault);
              fault.undo();
              link.useAndClose();
            });
  }
}
