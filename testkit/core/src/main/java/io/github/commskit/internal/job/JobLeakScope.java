package io.github.commskit.internal.job;

import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.leak.LeakScope;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Timing;
import java.util.List;
import java.util.Optional;

/** Some of a job's ranks, as a leak check sees them. */
record JobLeakScope(RunningJob job, List<Integer> ranks) implements LeakScope {
  @Override
  public JobMonitor monitor() {
    return job.monitor();
  }

  @Override
  public Timeline timeline() {
    return job.timeline();
  }

  @Override
  public Timing timing() {
    return job.timing();
  }

  @Override
  public Optional<SupervisedProcess> process(int rank) {
    JobProcesses processes = job.processes();
    return Optional.of(processes.main(processes.slots().get(rank)))
        .filter(process -> !process.isExitExpected());
  }

  @Override
  public JobStacks stacks() {
    return job.stacks();
  }

  @Override
  public boolean isIdle() {
    return job.processes().areIdle();
  }

  @Override
  public void atEnd(Runnable check) {
    job.outcome().checkAtEnd(check);
  }

  @Override
  public void runEndChecks() {
    job.outcome().runEndChecks();
  }
}
