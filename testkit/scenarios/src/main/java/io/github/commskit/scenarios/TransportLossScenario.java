package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * A connection loses its other end. A stack with {@code peer-loss} must notice by itself: its
 * requests get timeouts that end later than the scenario waits. Others may end by their deadline.
 */
@CommsScenario(ranks = 2, needs = Capability.TRANSPORT)
class TransportLossScenario {
  /**
   * A queue pair gives up after 34 s with NCCL's default timeout, which plugins may have built in.
   */
  private static final Duration RDMA_RETRIES = Duration.ofSeconds(45);

  private static final Duration BETWEEN_WRITES = Duration.ofMillis(20);

  @Scenario(
      id = "transport.peer-killed",
      checks =
          "When the peer is killed, requests end with an error: by themselves under `peer-loss`,"
              + " else by their `deadline`. Close returns, and nothing is left.")
  void peerKilled(Job job) {
    requireOwnErrors(job);
    shortenRdmaRetries(job);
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
      Call read = link.in().beginRead(Link.USUAL_BYTES, beyondTheLimit(job));
      job.settle();
      job.rank(0).process().restart();
      if (!read.endsWithin(limit(job))) {
        throw didNotNotice(job, link.in().rank(), "read");
      }
      requireNothingRead(link, read);
    } else {
      job.rank(0).process().restart();
      if (job.stack().offers(Capability.DEADLINE)) {
        requireNothingRead(link, link.in().beginRead(Link.USUAL_BYTES, Jobs.brief(job)));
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
      link.in().beginRead(Link.USUAL_BYTES, Jobs.held(job));
      job.settle();
      job.rank(0).process().restart();
      writeUntilItFails(job, link);
    } else {
      job.rank(0).process().restart();
      link.out().beginWrite(job.payload(Link.USUAL_BYTES), Jobs.brief(job)).succeeds();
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
    if (Link.isPolled(job) && !senderMustNotice(job)) {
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
    shortenRdmaRetries(job);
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
    if (senderMustNotice(job)) {
      read = link.in().beginRead(Link.USUAL_BYTES, Jobs.brief(job).multipliedBy(4));
      job.settle();
      cut = cutting.apply(job.rank(0).host());
      try {
        writeUntilItFails(job, link);
      } catch (StackFailure failure) {
        // Writes that succeed on another path are no fault.
        if (read.hasEnded() && read.succeeds()) {
          Link.requireHit(cut);
        }
        throw failure;
      }
    } else {
      cut = cutting.apply(job.rank(0).host());
      Call write = link.out().beginWrite(job.payload(Link.USUAL_BYTES), Jobs.brief(job));
      read = link.in().beginRead(Link.USUAL_BYTES, Jobs.brief(job));
      read.succeeds();
      write.succeeds();
    }
    Link.requireHit(cut);
    requireNothingRead(link, read);
    link.discard();
    cut.undo();
  }

  /** To a queue pair, a cut link and a dead peer are the same. */
  private static boolean senderMustNotice(Job job) {
    return job.stack().usesRdma() && job.stack().offers(Capability.PEER_LOSS);
  }

  /** The first writes may end in a buffer, before word of the loss has come back. */
  private static void writeUntilItFails(Job job, Link link) {
    long start = System.nanoTime();
    for (int writes = 1; ; writes++) {
      Call write = link.out().beginWrite(job.payload(Link.USUAL_BYTES), beyondTheLimit(job));
      if (!write.endsWithin(limit(job))) {
        throw didNotNotice(job, link.out().rank(), "write");
      }
      if (!write.succeeds()) {
        return;
      }
      if (System.nanoTime() - start > limit(job).toNanos()) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            link.out().rank()
                + " did not notice that its peer was lost, although it declares `peer-loss`: it"
                + " answered "
                + writes
                + " writes in "
                + limit(job).toMillis()
                + " ms with ok");
      }
      job.happensWithin("the next write", BETWEEN_WRITES, () -> false);
    }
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

  /** 8 tries of 268 ms, for NCCL and the plugins derived from it. */
  private static void shortenRdmaRetries(Job job) {
    if (senderMustNotice(job)) {
      job.ranks().forEach(rank -> rank.process().setVariable("NCCL_IB_TIMEOUT", "16"));
    }
  }

  private static Duration limit(Job job) {
    return job.stack().usesRdma()
        ? Collections.max(List.of(job.timeout(), RDMA_RETRIES))
        : job.timeout();
  }

  private static Duration beyondTheLimit(Job job) {
    return limit(job).multipliedBy(2).plus(Jobs.held(job));
  }

  private static StackFailure didNotNotice(Job job, Rank rank, String verb) {
    return new StackFailure(
        FailureKind.HANG,
        rank
            + " hangs in `"
            + verb
            + "`: it did not notice within "
            + limit(job).toMillis()
            + " ms that its peer was lost, although it declares `peer-loss`");
  }

  private static void requireNothingRead(Link link, Call read) {
    if (read.succeeds()) {
      throw link.readFromNowhere();
    }
  }
}
