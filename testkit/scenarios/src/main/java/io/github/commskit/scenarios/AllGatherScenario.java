package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import java.util.List;

@CommsScenario(needs = Capability.BOOTSTRAP, parallel = true)
class AllGatherScenario {
  private static final int MIB = 1 << 20;

  private static final int ROUNDS = 25;

  @Scenario(
      id = "allgather.ordered",
      checks = "Slices arrive whole and in rank order, whatever the order of entry.")
  void ordered(Job job) {
    Jobs.form(job);
    for (int round = 0; round < 3; round++) {
      job.ranks().allGather(32);
    }
    Jobs.finish(job, job.ranks());
  }

  @Scenario(id = "allgather.sizes", checks = "Slices of 1 byte, 4097 bytes and 1 MiB arrive.")
  void sizes(Job job) {
    Sweep<Ranks> sweep =
        new Sweep<>(
            job,
            () -> {
              Jobs.form(job);
              return job.ranks();
            });
    // Every rank's answer is held at once, so the total grows with the square of the size.
    int largest = Math.min(MIB, 64 * MIB / job.size() / job.size());
    for (int size : List.of(1, 4097, largest)) {
      sweep.step("with slices of " + size + " bytes", ranks -> ranks.allGather(size));
    }
    sweep.end(Ranks::leave);
  }

  @Scenario(
      id = "allgather.empty",
      checks = "Slices of 0 bytes give ok or an error, never a crash or a hang.")
  void empty(Job job) {
    Jobs.form(job);
    List<Call> calls =
        job.ranks().list().stream().map(rank -> rank.beginAllGather(new byte[0])).toList();
    List<Call> taken = calls.stream().filter(Call::succeeds).toList();
    for (Call call : taken) {
      if (call.data().length != 0) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "allgather-empty",
            call.rank()
                + " got wrong data from `allgather`: "
                + call.data().length
                + " bytes from empty slices");
      }
    }
    if (taken.size() == calls.size()) {
      job.during("after an empty allGather", () -> Jobs.finish(job, job.ranks()));
    } else {
      Jobs.leaveAfterFault(job.ranks());
      Jobs.proveRecovery(job);
    }
  }

  /** Four ranks, because an answer holds all slices in hex, and must fit a line of 64 MiB. */
  @Scenario(
      id = "allgather.large",
      checks = "Slices larger than the sockets' buffers do not deadlock.",
      ranks = 4)
  void large(Job job) {
    Jobs.form(job);
    int size = 6 * MIB;
    // Most of the time goes into the protocol's hex, which is not the stack's doing.
    job.during(
        "with slices of " + size + " bytes",
        () -> job.ranks().within(job.timeout().plusSeconds(20)).allGather(size));
    Jobs.finish(job, job.ranks());
  }

  @Scenario(id = "allgather.repeated", checks = "No round gets data of an earlier one.")
  void repeated(Job job) {
    Jobs.form(job);
    for (int round = 1; round <= ROUNDS; round++) {
      // Some rounds have the size of the one before, which is when stale data fits.
      int size = round % 3 == 0 ? 1 + job.random().nextInt(2000) : 48;
      job.during("in round " + round, () -> job.ranks().allGather(size));
    }
    Jobs.finish(job, job.ranks());
  }

  @Scenario(
      id = "allgather.group",
      checks = "A subset gathers while the others stay idle.",
      needs = Capability.GROUPS,
      minRanks = 3)
  void group(Job job) {
    Jobs.form(job);
    for (Rank idle : job.ranks(0, 1)) {
      job.during(
          "in a group without " + idle, () -> job.ranks().without(idle).asGroup().allGather(32));
    }
    Jobs.finish(job, job.ranks());
  }
}
