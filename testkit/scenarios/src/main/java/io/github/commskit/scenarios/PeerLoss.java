package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * What {@code peer-loss} promises: a request to a peer that is lost ends with the stack's own
 * error.
 */
final class PeerLoss {
  /** A queue pair learns of a loss only by its retries, and usual settings take seconds. */
  private static final Duration RDMA_RETRIES = Duration.ofSeconds(20);

  private static final Duration BETWEEN_WRITES = Duration.ofMillis(20);

  private PeerLoss() {}

  /** To a queue pair, a cut link and a dead peer are the same. */
  static boolean isPromisedOnRdma(Job job) {
    return job.stack().usesRdma() && job.stack().offers(Capability.PEER_LOSS);
  }

  /**
   * For NCCL and the plugins derived from it: 6 retries, 268 ms apart. Their default is 7, which
   * Soft-RoCE, unlike a card, takes to mean for ever. Call this before the ranks start.
   */
  static void shortenRdmaRetries(Job job) {
    if (isPromisedOnRdma(job)) {
      for (Rank rank : job.ranks()) {
        rank.process().setVariable("NCCL_IB_TIMEOUT", "16");
        rank.process().setVariable("NCCL_IB_RETRY_CNT", "6");
      }
    }
  }

  /** A timeout that ends long after the scenario has stopped waiting. */
  static Duration requestTimeout(Job job) {
    return limit(job).multipliedBy(2).plus(Jobs.holdTimeout(job));
  }

  static void awaitEnd(Job job, Call request, String verb) {
    if (!request.endsWithin(limit(job))) {
      throw new StackFailure(
          FailureKind.HANG,
          request.rank()
              + " hangs in `"
              + verb
              + "`: it did not notice within "
              + limit(job).toMillis()
              + " ms that its peer was lost, although it declares `peer-loss`");
    }
  }

  static void writeUntilItFails(Job job, Link link) {
    Host sender = link.out().rank().host();
    Map<String, Long> before = sender.rdmaCounters();
    try {
      writeOn(job, link);
    } catch (StackFailure failure) {
      Map<String, Long> after = sender.rdmaCounters();
      if (failure.kind() != FailureKind.CRASH
          && rose("completer_retry_err", before, after)
          && !rose("retry_exceeded_err", before, after)) {
        throw Unsupported.faultNotSetUp(
            "after "
                + limit(job).toMillis()
                + " ms the RDMA device was still retrying, so it had not told the stack of the"
                + " loss; Soft-RoCE takes a queue pair's retry_cnt of 7 to mean for ever, so use 6"
                + " or less, and a short timeout");
      }
      throw failure;
    }
  }

  /** The first writes may end in a buffer, before word of the loss has come back. */
  private static void writeOn(Job job, Link link) {
    long start = System.nanoTime();
    for (int writes = 1; ; writes++) {
      Call write = link.out().beginWrite(job.payload(Link.USUAL_BYTES), requestTimeout(job));
      awaitEnd(job, write, "write");
      if (!write.succeeds()) {
        return;
      }
      if (System.nanoTime() - start > limit(job).toNanos()) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            write.rank()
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

  private static boolean rose(String counter, Map<String, Long> before, Map<String, Long> after) {
    return after.getOrDefault(counter, 0L) > before.getOrDefault(counter, 0L);
  }

  private static Duration limit(Job job) {
    return job.stack().usesRdma()
        ? Collections.max(List.of(job.timeout(), RDMA_RETRIES))
        : job.timeout();
  }
}
