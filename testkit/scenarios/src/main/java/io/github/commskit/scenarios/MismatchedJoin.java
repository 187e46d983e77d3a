package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A job of {@code size} that the last process tries to join under a wrong number or size. Anyone
 * may be refused or left waiting; but whoever completes a collective must have the right members.
 */
record MismatchedJoin(Job job, int size, int claimedRank, int claimedSize) {
  private static final int SLICE_BYTES = 16;

  void run() {
    Duration timeout = Jobs.shortTimeout(job).multipliedBy(2);
    JobId id = job.rank(0).root(size);
    List<byte[]> slices =
        job.ranks().list().stream().map(rank -> job.payload(SLICE_BYTES)).toList();
    // The mismatched join comes before rank 0's, while the job is not complete.
    List<Call> joins = new ArrayList<>();
    for (int index = job.size() - 1; index >= 0; index--) {
      if (index == 0) {
        job.settle();
      }
      joins.add(
          job.rank(index).within(timeout).beginJoin(id.withSize(sizeOf(index)), numberOf(index)));
    }
    List<Call> unjoined = Jobs.stillOpenAfter(job, joins, timeout);
    Optional<Function<Rank, Call>> collective =
        Jobs.gathers(job)
            ? Optional.of(rank -> rank.beginAllGather(slices.get(rank.index())))
            : Jobs.collective(job);
    List<Call> gathers =
        joins.stream()
            .filter(join -> !unjoined.contains(join) && join.succeeds())
            .flatMap(join -> collective.map(begin -> begin.apply(join.rank())).stream())
            .toList();
    List<Call> ungathered = Jobs.stillOpenAfter(job, gathers, timeout);
    List<Call> completed =
        gathers.stream()
            .filter(gather -> !ungathered.contains(gather) && gather.succeeds())
            .toList();
    if (Jobs.gathers(job)) {
      checkMembers(completed, slices);
    } else {
      checkPlaces(completed, gathers);
    }

    Ranks answered = job.ranks();
    for (Call waiting : Jobs.plus(unjoined, ungathered)) {
      waiting.rank().process().restart();
      answered = answered.without(waiting.rank());
    }
    Jobs.leaveAfterFault(answered);
  }

  /** Ends a scenario that has seen no crash. */
  static void conclude(Job job) {
    Jobs.proveRecovery(job);
    if (Jobs.collective(job).isEmpty()) {
      throw new Unsupported(
          "no rank crashed, but the stack has no collective that could show a job's members");
    }
  }

  private void checkMembers(List<Call> completed, List<byte[]> slices) {
    for (Call gather : completed) {
      int index = gather.rank().index();
      byte[] result = gather.data();
      boolean right =
          result.length == sizeOf(index) * SLICE_BYTES
              && Arrays.equals(result, completed.get(0).data())
              && holds(result, numberOf(index), slices.get(index))
              && IntStream.range(0, sizeOf(index))
                  .allMatch(
                      place ->
                          IntStream.range(0, job.size())
                              .anyMatch(
                                  claimant ->
                                      numberOf(claimant) == place
                                          && holds(result, place, slices.get(claimant))));
      if (!right) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "job-members",
            "a job works with wrong members: "
                + gather.rank()
                + ", which joined as "
                + numberOf(index)
                + " of "
                + sizeOf(index)
                + ", completed an allGather whose slices do not fit the ranks' numbers, or differ"
                + " from another rank's result");
      }
    }
  }

  /** With no slices to look at: each place must have been entered, and none completed twice. */
  private void checkPlaces(List<Call> completed, List<Call> entered) {
    for (Call call : completed) {
      int index = call.rank().index();
      if (claims(completed, numberOf(index)) > 1
          || IntStream.range(0, sizeOf(index)).anyMatch(place -> claims(entered, place) == 0)) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "job-places",
            "a job works with wrong members: "
                + call.rank()
                + ", which joined as "
                + numberOf(index)
                + " of "
                + sizeOf(index)
                + ", completed a collective in which a number was missing or taken twice");
      }
    }
  }

  private long claims(List<Call> calls, int place) {
    return calls.stream().filter(call -> numberOf(call.rank().index()) == place).count();
  }

  private static boolean holds(byte[] result, int place, byte[] slice) {
    return Arrays.equals(
        result, place * SLICE_BYTES, (place + 1) * SLICE_BYTES, slice, 0, SLICE_BYTES);
  }

  private int numberOf(int index) {
    return index == job.size() - 1 ? claimedRank : index;
  }

  private int sizeOf(int index) {
    return index == job.size() - 1 ? claimedSize : size;
  }
}
