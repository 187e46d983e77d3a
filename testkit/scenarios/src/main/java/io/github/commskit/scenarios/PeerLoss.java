package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Finds out whether requests to a lost peer end with the stack's own error. A stack that declares
 * {@code peer-loss} must do that. A polled one may, and has not passed if it does not.
 */
final class PeerLoss {
  /** A queue pair learns of a loss only by its retries, and usual settings take seconds. */
  static final Duration RDMA_RETRIES = Duration.ofSeconds(20);

  private final Job job;
  private final boolean promised;
  private final Duration limit;
  private Optional<String> unnoticed = Optional.empty();

  /** Make it before the ranks start. */
  PeerLoss(Job job) {
    this.job = job;
    this.promised = job.stack().offers(Capability.PEER_LOSS);
    this.limit =
        job.stack().usesRdma()
            ? Collections.max(List.of(job.timeout(), RDMA_RETRIES))
            : job.timeout();
    shortenRdmaRetries(job);
  }

  /**
   * For NCCL and the plugins derived from it: 6 retries, 268 ms apart. Their default is 7, which
   * Soft-RoCE, unlike a card, takes to mean for ever. Call this before the ranks start.
   */
  static void shortenRdmaRetries(Job job) {
    if (job.stack().usesRdma()
        && (job.stack().offers(Capability.PEER_LOSS)
            || job.stack().offers(Capability.ASYNC_ERROR)
            || Link.isPolled(job))) {
      for (Rank rank : job.ranks()) {
        rank.process().setVariable("NCCL_IB_TIMEOUT", "16");
        rank.process().setVariable("NCCL_IB_RETRY_CNT", "6");
      }
    }
  }

  /** Whether to wait for the stack to notice; if not, requests end by their deadline. */
  boolean isAwaited() {
    return promised
        || (Link.isPolled(job) && job.stack().offers(Capability.DEADLINE) && unnoticed.isEmpty());
  }

  /** Ends the scenario unless something other than a rank program's timer can end a request. */
  void requireOwnErrors() {
    if (!promised && !job.stack().offers(Capability.DEADLINE)) {
      throw new Unsupported("the stack declares neither `peer-loss` nor `deadline`");
    }
  }

  /** Ends the scenario as unsupported if only the rank program's timer has ended a request. */
  void requireNoticed() {
    if (unnoticed.isPresent()) {
      throw new Unsupported(
          "the stack does not declare `peer-loss`, and does not notice a lost peer; no call"
              + " blocked, and nothing was left. To make that a failure, declare it, for a net"
              + " plugin with -Dcomms.environment.COMMS_PLUGIN_PEER_LOSS=true\n"
              + "  "
              + unnoticed.get());
    }
  }

  /** Sends a request, lets the peer be lost, and gives the request when it has ended. */
  Call awaitEnd(String verb, Function<Duration, Call> request, Runnable loss) {
    // Under the promise, the timeout comes long after the scenario has stopped waiting.
    Duration timeout =
        promised
            ? limit.multipliedBy(2).plus(Jobs.holdTimeout(job))
            : limit.plus(Jobs.shortTimeout(job));
    long start = System.nanoTime();
    Call call = request.apply(timeout);
    loss.run();
    if (!call.endsWithin(limit) || System.nanoTime() - start >= timeout.toNanos()) {
      missed(
          FailureKind.HANG,
          call.rank()
              + " hangs in `"
              + verb
              + "`: it did not notice within "
              + limit.toMillis()
              + " ms that its peer was lost");
      call.succeeds();
    }
    return call;
  }

  private void missed(FailureKind kind, String how) {
    if (promised) {
      throw new StackFailure(kind, "peer-loss-noticed", how + ", although it declares `peer-loss`");
    }
    unnoticed = Optional.of(how);
  }

  void writeUntilItFails(Link link) {
    RdmaTraffic.unlessStillRetrying(
        job.ranks(link.out().rank().index()), limit, () -> writeOn(link));
  }

  /** The first writes may end in a buffer, before word of the loss has come back. */
  private void writeOn(Link link) {
    BooleanSupplier fails =
        () ->
            !awaitEnd(
                    "write",
                    timeout -> link.out().beginWrite(job.payload(Link.USUAL_BYTES), timeout),
                    () -> {})
                .succeeds();
    if (!job.happensWithin("a write to fail", limit, fails)) {
      missed(
          FailureKind.WRONG_DATA,
          link.out().rank()
              + " answered all writes for "
              + limit.toMillis()
              + " ms with ok: it did not notice that its peer was lost");
    }
  }
}
