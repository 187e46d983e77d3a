package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.util.function.Function;

/**
 * A connection loses its other end. A stack with {@code peer-loss} must notice by itself: its
 * requests get timeouts that end later than the scenario waits. Others may end by their deadline.
 */
@CommsScenario(ranks = 2, needs = Capability.TRANSPORT, parallel = true)
class TransportLossScenario {
  @Scenario(
      id = "transport.peer-killed",
      checks =
          "When the peer is killed, requests end with an error: by themselves under `peer-loss`,"
              + " else by their `deadline`. Close returns, and nothing is left.")
  void peerKilled(Job job) {
    requireOwnErrors(job);
    PeerLoss.shortenRdmaRetries(job);
    Link.faultLeaks(job, job.ranks(1))
        .assertNoneAfter(
            "its peers were killed",
            () -> {
              job.during("with the writer killed", () -> killWriter(job));
              job.during("with the reader killed", () -> killReader(job));
            });
    Link.proveRecovery(job);
  }

  private static void killWriter(Job job) {
    Link link = Link.open(job);
    link.use();
    // A queue pair that only receives hears nothing of its peer's end.
    if (job.stack().offers(Capability.PEER_LOSS) && !job.stack().usesRdma()) {
      Call read = link.in().beginRead(Link.USUAL_BYTES, PeerLoss.requestTimeout(job));
      job.settle();
      job.rank(0).process().restart();
      PeerLoss.awaitEnd(job, read, "read");
      requireNothingRead(link, read);
    } else {
      job.rank(0).process().restart();
      if (job.stack().offers(Capability.DEADLINE)) {
        requireNothingRead(link, link.in().beginRead(Link.USUAL_BYTES, Jobs.shortTimeout(job)));
      }
    }
    link.in().discard();
    link.listener().discard();
  }

  private static void killReader(Job job) {
    Link link = Link.open(job, job.rank(1), job.rank(0));
    link.use();
    if (job.stack().offers(Capability.PEER_LOSS)) {
      // An RDMA sender may wait for the receiver's word before it sends anything.
      link.in().beginRead(Link.USUAL_BYTES, Jobs.holdTimeout(job));
      job.settle();
      job.rank(0).process().restart();
      PeerLoss.writeUntilItFails(job, link);
    } else {
      job.rank(0).process().restart();
      link.out().beginWrite(job.payload(Link.USUAL_BYTES), Jobs.shortTimeout(job)).succeeds();
    }
    link.out().discard();
  }

  @Scenario(
      id = "transport.partitioned",
      checks =
          "When the peer is cut off, a read ends by its deadline, close returns, and nothing is"
              + " left.",
      needs = Capability.DEADLINE)
  void partitioned(Job job) {
    cut(job, "the two ranks cut off", host -> host.partitionFrom(job.ranks()));
    if (Link.isPolled(job) && !PeerLoss.isPromisedOnRdma(job)) {
      job.note(
          "the stack has no timer, so the rank program's ended the read; this checks only that no"
              + " call blocks and that nothing is left");
    }
  }

  @Scenario(
      id = "transport.rdma-cut",
      checks =
          "When RoCE packets are dropped and TCP is not, requests end with an error: a write by"
              + " itself under `peer-loss`, else by its deadline. Close returns, and nothing is"
              + " left.",
      needs = Capability.DEADLINE,
      onlyFor = Scenario.RDMA)
  void rdmaCut(Job job) {
    requireOwnErrors(job);
    cut(job, "RoCE cut and TCP left alone", host -> host.cutRdmaFrom(job.ranks()));
  }

  private static void cut(Job job, String circumstance, Function<Host, PacketFault> cutting) {
    PeerLoss.shortenRdmaRetries(job);
    Link.faultLeaks(job, job.ranks())
        .assertNoneAfter(
            "a connection with " + circumstance,
            () -> {
              Link link = Link.open(job);
              link.use();
              job.during("with " + circumstance, () -> cutOnce(job, link, cutting));
            });
    Link.proveRecovery(job);
  }

  private static void cutOnce(Job job, Link link, Function<Host, PacketFault> cutting) {
    PacketFault cut;
    Call read;
    if (PeerLoss.isPromisedOnRdma(job)) {
      read = link.in().beginRead(Link.USUAL_BYTES, Jobs.shortTimeout(job).multipliedBy(4));
      job.settle();
      cut = cutting.apply(job.rank(0).host());
      try {
        PeerLoss.writeUntilItFails(job, link);
      } catch (StackFailure failure) {
        // Writes that succeed on another path are no fault.
        if (read.hasEnded() && read.succeeds()) {
          Link.requireHit(cut);
        }
        throw failure;
      }
    } else {
      cut = cutting.apply(job.rank(0).host());
      Call write = link.out().beginWrite(job.payload(Link.USUAL_BYTES), Jobs.shortTimeout(job));
      read = link.in().beginRead(Link.USUAL_BYTES, Jobs.shortTimeout(job));
      read.succeeds();
      write.succeeds();
    }
    Link.requireHit(cut);
    requireNothingRead(link, read);
    link.discard();
    cut.undo();
  }

  private static void requireOwnErrors(Job job) {
    if (job.stack().offers(Capability.PEER_LOSS)) {
      return;
    }
    if (Link.isPolled(job)) {
      throw new Unsupported(
          "the stack does not declare `peer-loss`, and its deadline is only the rank program's"
              + " timer");
    }
    if (!job.stack().offers(Capability.DEADLINE)) {
      throw new Unsupported("the stack declares neither `peer-loss` nor `deadline`");
    }
  }

  private static void requireNothingRead(Link link, Call read) {
    if (read.succeeds()) {
      throw link.readFromNowhere();
    }
  }
}
