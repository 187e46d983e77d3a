package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.LeakCheck;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Steps that bootstrap scenarios share. */
final class Jobs {
  private static final int SLICE_BYTES = 64;
  private static final Duration HOLD_ALLOWANCE = Duration.ofSeconds(3);
  private static final Duration SHORT_TIMEOUT = Duration.ofMillis(500);

  private static final int TIMEOUTS_UNTIL_ABORTED = 5;

  private Jobs() {}

  static void form(Job job) {
    job.ranks().join(job.rank(0).root());
  }

  /** Where only the root is the stack's own, the stand-in ranks gather. */
  static boolean gathers(Job job) {
    return job.stack().declares("bootstrap") || !job.stack().declares("join");
  }

  /** Each collective that the stack has, since it can pass one and hang in another. */
  static void work(Job job, Ranks ranks) {
    if (gathers(job)) {
      ranks.allGather(SLICE_BYTES);
      ranks.barrier();
    } else {
      Group.of(job, ranks, 0).work();
    }
  }

  /** Begins a request that cannot end well before all ranks have made it, if the stack has one. */
  static Optional<Function<Rank, Call>> collective(Job job) {
    return gathers(job) || job.stack().offers(Capability.BARRIER)
        ? Optional.of(Rank::beginBarrier)
        : Group.collective(job).map(begin -> rank -> begin.apply(rank.communicator(0)));
  }

  /** Only before an abort: the protocol lets an aborted request answer with any status. */
  static void rejectResults(List<Call> collectives, Rank victim) {
    for (Call call : collectives) {
      if (call.hasEnded() && call.succeeds()) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "collective-needs-all",
            call.rank()
                + " completed a collective without "
                + victim
                + ", where it should have got an error");
      }
    }
  }

  static void runWhole(Job job) {
    form(job);
    finish(job, job.ranks());
  }

  static void finish(Job job, Ranks ranks) {
    work(job, ranks);
    ranks.leave();
  }

  /** Finishes a job that has met a fault, and shows that its ranks can still connect and accept. */
  static void proveHealth(Job job, Ranks ranks) {
    work(job, ranks);
    NewConnections.make(job, ranks);
    ranks.leave();
  }

  /** A leak check whose warm-up and control are a job with no fault. */
  static LeakCheck leaks(Job job, Ranks counted) {
    Runnable clean = () -> runWhole(job);
    return counted.leaks().warmUp(clean).control(clean);
  }

  static void proveRecovery(Job job) {
    job.during("in a new job after the fault", () -> runWhole(job));
  }

  /** Leaves after a fault, when a stack may release everything and still report an error. */
  static void leaveAfterFault(Ranks ranks) {
    ranks.list().stream().map(Rank::beginLeave).toList().forEach(Call::succeeds);
  }

  /** The timeout for a request that the scenario keeps waiting: that time is not the stack's. */
  static Duration holdTimeout(Job job) {
    return job.timeout().plus(job.scaled(HOLD_ALLOWANCE));
  }

  /** The timeout for a request that is meant to fail, so that it may be short. */
  static Duration shortTimeout(Job job) {
    return job.scaled(SHORT_TIMEOUT);
  }

  /** The timeout for a request that an abort must end: so long that it cannot end it instead. */
  static Duration untilAborted(Job job) {
    return job.timeout().multipliedBy(TIMEOUTS_UNTIL_ABORTED);
  }

  static Rank last(Job job) {
    return job.rank(job.size() - 1);
  }

  static List<Call> plus(List<Call> calls, List<Call> more) {
    return Stream.concat(calls.stream(), more.stream()).toList();
  }

  /**
   * Waits for requests that may never finish. Under {@code deadline} they must end by themselves;
   * otherwise waiting for a missing peer is allowed. Gives those that are still open.
   */
  static List<Call> stillOpenAfter(Job job, List<Call> calls, Duration timeout) {
    if (job.stack().offers(Capability.DEADLINE)) {
      calls.forEach(Call::succeeds);
    } else {
      job.happensWithin(
          "the requests to end", timeout, () -> calls.stream().allMatch(Call::hasEnded));
    }
    return calls.stream().filter(call -> !call.hasEnded()).toList();
  }

  static void requireDeadlineOrAbort(Job job) {
    if (!job.stack().offers(Capability.DEADLINE) && !job.stack().offers(Capability.ABORT)) {
      throw new Unsupported("the stack declares neither `deadline` nor `abort`");
    }
  }

  /** Ends open requests by an abort if the stack offers one, and else by their deadline. */
  static void release(Job job, List<Call> calls) {
    if (job.stack().offers(Capability.ABORT)) {
      abortOpen(job, calls);
    } else if (!stillOpenAfter(job, calls, shortTimeout(job)).isEmpty()) {
      throw new Unsupported(
          "the stack waits for a missing peer, and declares neither `abort` nor `deadline`");
    }
    calls.forEach(Call::succeeds);
  }

  /** Aborts the ranks whose requests are still open, if there are any. */
  static void abortOpen(Job job, List<Call> calls) {
    List<Call> open = calls.stream().filter(call -> !call.hasEnded()).toList();
    abort(job, open.stream().map(call -> job.rank(call.rank().index())).toList(), open);
  }

  /** Aborts the ranks, and fails unless that ends the requests. */
  static void abort(Job job, List<Rank> ranks, List<Call> calls) {
    awaitAborts(job, ranks.stream().map(Rank::beginAbort).toList(), calls);
  }

  static void awaitAborts(Job job, List<Call> aborts, List<Call> calls) {
    job.awaitAll(aborts);
    for (Call call : calls) {
      if (!call.endsWithin(job.timeout())) {
        throw new StackFailure(
            FailureKind.HANG,
            "abort-ends-request",
            call.rank() + " hangs: it answered `abort`, but the request that was open did not end");
      }
    }
  }
}
