package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A job of {@code size} that the last process tries to join under a wrong number or size. Anyone
 * may be refused or left waiting; but whoever completes an allGather must have the right members.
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
    List<Call> gathers =
        joins.stream()
            .filter(join -> !unjoined.contains(join) && join.succeeds())
            .map(Call::rank)
            .map(rank -> rank.beginAllGather(slices.get(rank.index())))
            .toList();
    List<Call> ungathered = Jobs.stillOpenAfter(job, gathers, timeout);
    checkMembers(
        gathers.stream()
            .filter(gather -> !ungathered.contains(gather) && gather.succeeds())
            .toList(),
        slices);

    Ranks answered = job.ranks();
    for (Call waiting : Jobs.plus(unjoined, ungathered)) {
      waiting.rank().process().restart();
      answered = answered.without(waiting.rank());
    }
    Jobs.leaveAfterFault(answered);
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
