package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.time.Duration;

/**
 * Lets a connect whose listener has gone come to its end, so that what it leaves can be counted.
 */
record FailingConnect(Job job, Connection connection, Call call) {
  /** The stack cannot cancel the connect, so what it holds for it is no leak yet. */
  static final class StillPending extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StillPending(Job job) {
      super(
          "a connect to a listener that has gone was still pending after "
              + job.timeout().toMillis()
              + " ms, and the stack cannot cancel it, so what it holds was not counted; shorten its"
              + " retries, or raise comms.timeout");
    }
  }

  /**
   * Runs a scenario in which connects fail, and ends it as unsupported if one stays pending. Call
   * it before the ranks start.
   */
  static void expectIn(Job job, Runnable scenario) {
    // NCCL and the plugins derived from it retry a refused connect for a minute.
    job.ranks().forEach(rank -> rank.process().setVariable("NCCL_SOCKET_RETRY_CNT", "1"));
    try {
      scenario.run();
    } catch (StillPending pending) {
      throw Unsupported.faultNotSetUp(String.valueOf(pending.getMessage()));
    }
  }

  /** The rank, with a timeout that cannot be what ends the connect. */
  static Rank patient(Job job, Rank rank) {
    return Link.isPolled(job) ? rank.within(Jobs.holdTimeout(job).plus(job.timeout())) : rank;
  }

  /** Begins a connect that may find no peer. The timeout is for a stack that can give it up. */
  static FailingConnect begin(Job job, Rank rank, byte[] handle, Duration timeout) {
    Connection connection = patient(job, rank).connectionTo(handle);
    return new FailingConnect(
        job,
        connection,
        Link.isPolled(job) ? connection.beginOpen() : connection.beginOpen(timeout));
  }

  /** Whether it cannot be cancelled, and is still pending after a brief wait. */
  boolean isSlow() {
    return Link.isPolled(job) && !call.endsWithin(Jobs.shortTimeout(job));
  }

  /** Waits for its end, and closes it. The listener must have gone by now. */
  void finish() {
    if (!Link.isPolled(job)) {
      call.endsWithin(Jobs.shortTimeout(job).multipliedBy(3));
      Link.abandonInPlace(job, connection, call);
      return;
    }
    boolean ended = call.endsWithin(job.timeout());
    connection.discard();
    if (!ended) {
      throw new StillPending(job);
    }
  }
}
