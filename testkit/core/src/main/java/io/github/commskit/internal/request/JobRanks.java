package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.LeakCheck;
import io.github.commskit.Ranks;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.program.ProgramHost;
import io.github.commskit.internal.slot.JobProcesses;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The ranks of one job, and what their requests share. */
public final class JobRanks {
  final JobProcesses processes;
  final Faults faults;
  final Seeds seeds;
  final UnreadCalls unread;
  final Function<List<Integer>, LeakCheck> leaks;

  /** {@code leaks} starts a leak check of the ranks with these indexes. */
  public JobRanks(
      JobProcesses processes,
      Faults faults,
      Seeds seeds,
      UnreadCalls unread,
      Function<List<Integer>, LeakCheck> leaks) {
    this.processes = processes;
    this.faults = faults;
    this.seeds = seeds;
    this.unread = unread;
    this.leaks = leaks;
  }

  public int size() {
    return processes.size();
  }

  public ProgramHost one(int index) {
    return requests(index);
  }

  public Ranks some(int... indexes) {
    return new RankSet(this, Arrays.stream(indexes).mapToObj(this::requests).toList(), false);
  }

  private RankRequests requests(int index) {
    if (index < 0 || index >= size()) {
      throw new IllegalArgumentException("a job of " + size() + " has no rank " + index);
    }
    return new RankRequests(
        this, processes.slots().get(index), processes.monitor().timing().step());
  }

  public byte[] payload(int bytes) {
    PayloadLimits.requireFits("a payload", bytes);
    return seeds.payload(bytes);
  }

  public void awaitAll(List<Call> calls) {
    SentCall.awaitAll(calls.stream().map(SentCall.class::cast).toList());
  }
}
