package io.github.commskit.internal.job;

import io.github.commskit.Job;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.fault.Hosts;
import io.github.commskit.internal.inspection.DebugHold;
import io.github.commskit.internal.inspection.FailureDiagnostics;
import io.github.commskit.internal.inspection.KitTrouble;
import io.github.commskit.internal.inspection.RankOutput;
import io.github.commskit.internal.leak.LateChecks;
import io.github.commskit.internal.leak.LeakDetector;
import io.github.commskit.internal.leak.LeakScope;
import io.github.commskit.internal.leak.LeakWatch;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.observe.RdmaRecord;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.process.JobClock;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.program.JobPrograms;
import io.github.commskit.internal.request.JobRanks;
import io.github.commskit.internal.request.Seeds;
import io.github.commskit.internal.request.UnreadCalls;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.settings.Schedule;
import io.github.commskit.internal.settings.Subject;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.internal.slot.RankSlot;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * One run of a scenario's job, from before its first process until all is undone. It throws
 * nothing: whatever happens is among the facts that it gives.
 */
public final class JobRun {
  private final Closer closer = new Closer();
  private final LateChecks lateChecks = new LateChecks();
  private final Lease lease;
  private final Timeline timeline;
  private final Faults faults;
  private final JobProcesses processes;
  private final RankOutput output;
  private final FactRecorder recorder;
  private final JobEnd end;
  private final Job job;
  private final LeakWatch leakWatch;
  private boolean leftEarly;
  private boolean broken;

  /** It owns the lease from here on. {@code progress} takes lines for the user. */
  public JobRun(JobSpec spec, Lease lease, KitClock clock, Consumer<String> progress) {
    Subject subject = spec.ranks().program().subject();
    Schedule schedule = spec.schedule();
    Timing timing = schedule.timing().slowedBy(lease.slowdown());
    Path evidence = spec.evidence();
    this.lease = lease;
    this.timeline = closer.add(new Timeline(evidence.resolve("transcript.log"), subject.secrets()));
    this.faults = closer.add(new Faults(timeline));
    JobMonitor monitor = new JobMonitor(new JobClock(clock, timing, spec.besideOthers()), timeline);
    Hosts hosts = new Hosts(lease.nodes(), faults, monitor, timing.step(), spec.portNumbers());
    this.processes =
        closer.add(new JobProcesses(spec.ranks(), lease.nodes(), hosts, evidence, monitor));
    JobStacks stacks = closer.add(new JobStacks(spec.unwinder(), evidence.resolve("stacks.txt")));
    this.output = new RankOutput(processes.slots(), timeline, evidence);

    Circumstances circumstances =
        new Circumstances(
            timeline, part -> progress.accept("  still in " + spec.id() + ": " + part));
    DebugHold hold = new DebugHold(processes, evidence, progress);
    this.recorder =
        new FactRecorder(
            spec,
            processes,
            circumstances,
            new FailureDiagnostics(processes, output, stacks, faults, evidence),
            new KitTrouble(processes, faults, output),
            schedule.hold() ? failure -> hold.hold(spec.id(), failure) : failure -> {});

    Seeds seeds = new Seeds(schedule.seed(), spec.id());
    UnreadCalls unread = new UnreadCalls(processes);
    JobRanks ranks =
        new JobRanks(
            processes,
            faults,
            seeds,
            unread,
            counted -> LeakDetector.of(new LeakScope(processes, stacks, lateChecks, counted)));
    JobPrograms programs = closer.add(new JobPrograms(subject, processes, hosts, ranks::one));
    this.leakWatch =
        new LeakWatch(
            new LeakScope(
                processes,
                stacks,
                lateChecks,
                processes.slots().stream().map(RankSlot::index).toList()));
    this.end = new JobEnd(processes, faults, unread, lateChecks, output);
    this.job =
        new RunningJob(
            spec, ranks, processes, programs, seeds, circumstances, lateChecks, this::startOver);
    if (lease.nodes().get(0).rdma().isPresent()) {
      attempt(
          () ->
              closer.add(RdmaRecord.begin(lease.nodes(), evidence.resolve("rdma-counters.json"))));
    }
  }

  /** Runs a whole scenario. */
  public Facts run(Consumer<Job> body) {
    attempt(() -> body.accept(job));
    return finish();
  }

  /** For a caller that runs the scenario in parts, and then calls {@link #finish}. */
  public Job job() {
    return job;
  }

  public LeakWatch leakWatch() {
    return leakWatch;
  }

  /** The source lines that the ranks have logged so far. */
  public Set<String> loggedLines() {
    return processes.slots().stream()
        .flatMap(slot -> slot.log().sourceLines().stream())
        .collect(Collectors.toSet());
  }

  /**
   * For the start of a part that has nothing to do with the earlier ones, whose faults are undone.
   */
  public void forgetFaults() {
    faults.forgetCallFaults();
  }

  /** Takes what a part has thrown. Whatever follows a failure or an error is its consequence. */
  public void record(Throwable thrown) {
    if (!broken) {
      leftEarly = true;
      broken = !(recorder.record(thrown) instanceof Fact.NotChecked);
    }
  }

  /** Makes the checks that are due at a scenario's end, undoes all, and gives the hosts back. */
  public Facts finish() {
    if (!leftEarly) {
      attempt(end::checkWhatIsOpen);
    }
    attempt(end::checkExits);
    boolean undone = cleanUp(output::collect);
    undone &= cleanUp(closer::close);
    Duration took = timeline.elapsed();
    // Hosts on which something could not be undone are never used again.
    cleanUp(undone && !faults.undoFailed() ? lease::close : lease::discard);
    return new Facts(recorder.facts(), timeline.since(0), timeline.notes(), took);
  }

  private void attempt(Runnable part) {
    try {
      if (!broken) {
        part.run();
      }
    } catch (RuntimeException | AssertionError e) {
      record(e);
    }
  }

  /** A host that is lost by now needs no clean-up. */
  private boolean cleanUp(Runnable part) {
    try {
      part.run();
      return true;
    } catch (RuntimeException e) {
      if (lease.nodes().stream().allMatch(node -> node.loss().isEmpty())) {
        recorder.recordCleanUp(e);
      }
      return false;
    }
  }

  private void startOver(AssertionError failure) {
    if (recorder.record(failure) instanceof Fact.Trouble trouble) {
      throw new KitException(trouble.message(), failure);
    }
    lateChecks.drop();
    processes.killAll();
    faults.close();
    lease.nodes().stream().distinct().forEach(Node::reset);
    processes.monitor().clearFailure();
  }
}
