package io.github.commskit.internal.leak;

import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.internal.slot.RankSlot;
import io.github.commskit.internal.time.Timing;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The ranks whose holdings a leak check counts.
 *
 * @param lateChecks those of the whole job
 */
public record LeakScope(
    JobProcesses processes, JobStacks stacks, LateChecks lateChecks, List<Integer> ranks) {
  JobMonitor monitor() {
    return processes.monitor();
  }

  Timeline timeline() {
    return monitor().timeline();
  }

  Timing timing() {
    return monitor().timing();
  }

  /** The rank's process, which starts if it is due; nothing if it has been killed. */
  Optional<SupervisedProcess> process(int rank) {
    return Optional.of(processes.main(processes.slots().get(rank)))
        .filter(process -> !process.isExitExpected());
  }

  /**
   * A file in {@code /dev/shm} has no owner. So it is held against a host's first rank, and only if
   * all ranks there are counted: one that is left out may have been killed, and could not clean up.
   */
  boolean answersForItsHost(int rank) {
    RankSlot slot = processes.slots().get(rank);
    return slot.localRank() == 0
        && IntStream.range(rank, rank + slot.localSize(processes.size())).allMatch(ranks::contains);
  }
}
