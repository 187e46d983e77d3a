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

  /** The ranks of the job that are on this rank's host, in order. */
  List<Integer> neighboursOf(int rank) {
    int host = processes.slots().get(rank).hostIndex();
    return processes.slots().stream()
        .filter(slot -> slot.hostIndex() == host)
        .map(RankSlot::index)
        .toList();
  }
}
