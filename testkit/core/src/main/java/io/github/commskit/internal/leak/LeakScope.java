package io.github.commskit.internal.leak;

import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Timing;
import java.util.List;
import java.util.Optional;

/** What a leak check needs of its job. */
public interface LeakScope {
  JobMonitor monitor();

  Timeline timeline();

  Timing timing();

  JobStacks stacks();

  /** The ranks whose holdings are counted. */
  List<Integer> ranks();

  /** The rank's process, which starts if it is due; nothing if it has been killed. */
  Optional<SupervisedProcess> process(int rank);

  /** Whether no rank is in a job, or has a listener, a connection or a request open. */
  boolean isIdle();

  /** Has a check run at the end of a scenario that has passed so far. */
  void atEnd(Runnable check);

  /** Runs the checks that wait for the end now, and not again. */
  void runEndChecks();
}
