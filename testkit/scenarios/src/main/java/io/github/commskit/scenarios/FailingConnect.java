package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Rank;

/**
 * Lets a connect whose listener has gone come to its end, so that what it leaves can be counted.
 */
final class FailingConnect {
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

  private FailingConnect() {}

  /** NCCL and the plugins derived from it retry a refused connect for a minute. Call this first. */
  static void shortenRetries(Job job) {
    job.ranks().forEach(rank -> rank.process().setVariable("NCCL_SOCKET_RETRY_CNT", "1"));
  }

  /** The rank, with a timeout that cannot be what ends the connect. */
  static Rank patient(Job job, Rank rank) {
    return Link.isPolled(job) ? rank.within(Jobs.holdTimeout(job).plus(job.timeout())) : rank;
  }

  static void attempt(Job job, Rank rank, byte[] deadHandle) {
    Connection connection = patient(job, rank).connectionTo(deadHandle);
    if (Link.isPolled(job)) {
      finish(job, connection);
      return;
    }
    Call connect = connection.beginOpen(Jobs.shortTimeout(job));
    connect.endsWithin(Jobs.shortTimeout(job).multipliedBy(3));
    Link.abandonInPlace(job, connection, connect);
  }

  /** Polls a {@link #patient} rank's connect to its end, and closes it. */
  static void finish(Job job, Connection connection) {
    boolean ended = connection.beginOpen().endsWithin(job.timeout());
    connection.discard();
    if (!ended) {
      throw new StillPending(job);
    }
  }
}
