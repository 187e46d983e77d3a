package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import java.util.function.Function;

/**
 * A connection loses its other end. A stack with {@code peer-loss} must notice by itself: its
 * requests get timeouts that end later than the scenario waits. Others may end by their deadline.
 */
@CommsScenario(ranks = 2, needs = Capability.TRANSPORT, parallel = true)
class TransportLossScenario {
  private static final int WRITES_TO_THE_DEAD = 8;

  @Scenario(
      id = "transport.peer-killed",
      checks =
          "When the peer is killed, requests end with an error: by themselves under `peer-loss`,"
              + " else by their `deadline`. Close returns, and nothing is left.")
  void peerKilled(Job job) {
    PeerLoss loss = new PeerLoss(job);
    loss.requireOwnErrors();
    Link.faultLeaks(job, job.ranks(1))
        .assertNoneAfter(
            "its peers were killed",
            () -> {
              job.during("with the writer killed", () -> killWriter(job, loss));
              job.during("with the reader killed", () -> killReader(job, loss));
            });
    Link.proveRecovery(job);
    loss.requireNoticed();
  }

  private static void killWriter(Job job, PeerLoss loss) {
    Link link = Link.open(job);
    link.use();
    // A queue pair that only receives hears nothing of its peer's end.
    if (loss.isAwaited() && !job.stack().usesRdma()) {
      Runnable kill =
          () -> {
            job.settle();
            job.rank(0).process().restart();
          };
      requireNothingRead(
          link,
          loss.awaitEnd("read", timeout -> link.in().beginRead(Link.USUAL_BYTES, timeout), kill));
    } else {
      job.rank(0).process().restart();
      if (job.stack().offers(Capability.DEADLINE)) {
        requireNothingRead(link, link.in().beginRead(Link.USUAL_BYTES, Jobs.shortTimeout(job)));
      }
    }
    link.in().discard();
    link.listener().discard();
  }

  private static void killReader(Job job, PeerLoss loss) {
    Link link = Link.open(job, job.rank(1), job.rank(0));
    link.use();
    if (loss.isAwaited()) {
      // An RDMA sender may wait for the receiver's word before it sends anything.
      link.in().beginRead(Link.USUAL_BYTES, Jobs.holdTimeout(job));
      job.settle();
      job.rank(0).process().restart();
      loss.writeUntilItFails(link);
    } else {
      job.rank(0).process().restart();
      writeToTheDead(job, link);
    }
    link.out().discard();
  }

  /** The first writes may end in a buffer, before word of the loss has come back. */
  private static void writeToTheDead(Job job, Link link) {
    for (int write = 0; write < WRITES_TO_THE_DEAD; write++) {
      if (!link.out()
          .beginWrite(job.payload(Link.USUAL_BYTES), Jobs.shortTimeout(job))
          .succeeds()) {
        return;
      }
      job.settle();
    }
    job.note(
        link.out().rank()
            + " answered all "
            + WRITES_TO_THE_DEAD
            + " writes to its killed peer with ok, so a writer does not learn of the loss;"
            + " declare `peer-loss` to make that a failure");
  }

  @Scenario(
      id = "transport.partitioned",
      checks =
          "When the peer is cut off, a read ends by its deadline, close returns, and nothing is"
              + " left.",
      needs = Capability.DEADLINE,
      ranksPerHost = 1)
  void partitioned(Job job) {
    PeerLoss loss = new PeerLoss(job);
    cut(job, loss, "the two ranks cut off", host -> host.partitionFrom(job.ranks()));
    if (Link.isPolled(job) && !(job.stack().usesRdma() && loss.isAwaited())) {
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
      onlyFor = Scenario.RDMA,
      ranksPerHost = 1)
  void rdmaCut(Job job) {
    PeerLoss loss = new PeerLoss(job);
    cut(job, loss, "RoCE cut and TCP left alone", host -> host.cutRdmaFrom(job.ranks()));
    loss.requireNoticed();
  }

  private static void cut(
      Job job, PeerLoss loss, String circumstance, Function<Host, PacketFault> cutting) {
    Link.faultLeaks(job, job.ranks())
        .assertNoneAfter(
            "a connection with " + circumstance,
            () -> {
              Link link = Link.open(job);
              link.use();
              job.during("with " + circumstance, () -> cutOnce(job, loss, link, cutting));
            });
    Link.proveRecovery(job);
  }

  private static void cutOnce(
      Job job, PeerLoss loss, Link link, Function<Host, PacketFault> cutting) {
    PacketFault cut;
    Call read;
    // To a queue pair, a cut link and a dead peer are the same.
    if (job.stack().usesRdma() && loss.isAwaited()) {
      read = link.in().beginRead(Link.USUAL_BYTES, Jobs.shortTimeout(job).multipliedBy(4));
      job.settle();
      cut = cutting.apply(job.rank(0).host());
      try {
        loss.writeUntilItFails(link);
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

  private static void requireNothingRead(Link link, Call read) {
    if (read.succeeds()) {
      throw link.readFromNowhere();
    }
  }
}
