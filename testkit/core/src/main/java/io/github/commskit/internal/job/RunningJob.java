package io.github.commskit.internal.job;

import io.github.commskit.Call;
import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.Ranks;
import io.github.commskit.Stack;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.evidence.ScenarioRecord;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.fault.Hosts;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.observe.RdmaRecord;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.Stopwatch;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** A scenario's job, from before its first process until all is undone. */
public final class RunningJob implements Job, AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);
  private static final Duration SLOW_POLL_INTERVAL = Duration.ofMillis(40);
  private static final Duration QUICK_POLLING = Duration.ofMillis(100);
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

  private final JobPlan plan;
  private final Lease lease;
  private final Timing timing;
  private final Timeline timeline;
  private final JobMonitor monitor;
  private final Faults faults;
  private final Hosts hosts;
  private final Seeds seeds;
  private final JobProcesses processes;
  private final JobStacks stacks;
  private final JobOutcome outcome;
  private final JobListener listener;
  private final JobPrograms programs;
  private final Closer closer = new Closer();
  private final Deque<String> circumstances = new ArrayDeque<>();
  private Duration lastProgressLine = Duration.ZERO;

  /** The job owns the lease from here on. */
  public RunningJob(JobPlan plan, Lease lease, KitClock clock, JobListener listener) {
    this.plan = plan;
    this.lease = lease;
    this.listener = listener;
    this.timing = plan.settings().timing().slowedBy(lease.slowdown());
    this.timeline =
        closer.add(
            new Timeline(plan.evidence().resolve("transcript.log"), plan.settings().secrets()));
    this.monitor = new JobMonitor(clock, timing);
    this.seeds = new Seeds(plan.settings().seed(), plan.id());
    this.faults = closer.add(new Faults(timeline));
    this.hosts = new Hosts(lease.nodes(), faults, monitor, timing.step(), plan.portNumbers());
    this.processes =
        closer.add(new JobProcesses(plan, lease.nodes(), hosts, timeline, monitor, timing));
    this.programs = closer.add(new JobPrograms(this, plan));
    this.stacks = closer.add(new JobStacks(plan.unwinder(), plan.evidence().resolve("stacks.txt")));
    DebugHold hold = new DebugHold(processes, plan.evidence(), listener::progress);
    this.outcome =
        new JobOutcome(
            this,
            plan.evidence(),
            plan.settings().hold() ? failure -> hold.hold(plan.id(), failure) : failure -> {});
    if (plan.stack().usesRdma()) {
      try {
        closer.add(RdmaRecord.begin(lease.nodes(), plan.evidence().resolve("rdma-counters.json")));
      } catch (RuntimeException e) {
        lease.discard();
        throw e;
      }
    }
  }

  Timing timing() {
    return timing;
  }

  boolean runsOnTimers() {
    return plan.onTimers();
  }

  Timeline timeline() {
    return timeline;
  }

  JobMonitor monitor() {
    return monitor;
  }

  Faults faults() {
    return faults;
  }

  Seeds seeds() {
    return seeds;
  }

  JobProcesses processes() {
    return processes;
  }

  JobStacks stacks() {
    return stacks;
  }

  JobOutcome outcome() {
    return outcome;
  }

  Hosts hosts() {
    return hosts;
  }

  /** The start of a plain program, which waits until it is let go. */
  Launch plainLaunch(List<String> command, Map<String, String> environment) {
    Map<String, String> all = new TreeMap<>(environment);
    // Its last lines would otherwise be lost with it.
    all.putIfAbsent("PYTHONUNBUFFERED", "1");
    return new Launch(
        command,
        all,
        plan.settings().baseDirectory(),
        0,
        plan.unwinder().isPresent(),
        true,
        List.of());
  }

  ExitCheck exits() {
    return new ExitCheck(monitor, timeline, timing);
  }

  @Override
  public int size() {
    return lease.nodes().size();
  }

  @Override
  public RankRequests rank(int index) {
    if (index < 0 || index >= size()) {
      throw new IllegalArgumentException("a job of " + size() + " has no rank " + index);
    }
    return new RankRequests(this, processes.slots().get(index), timeout());
  }

  @Override
  public Ranks ranks() {
    return ranks(IntStream.range(0, size()).toArray());
  }

  @Override
  public Ranks ranks(int... indexes) {
    return new RankSet(this, Arrays.stream(indexes).mapToObj(this::rank).toList(), false);
  }

  @Override
  public Stack stack() {
    return plan.stack();
  }

  @Override
  public Duration timeout() {
    return timing.step();
  }

  @Override
  public Duration scaled(Duration duration) {
    return timing.scaled(duration);
  }

  @Override
  public Random random() {
    return seeds.forScenario();
  }

  @Override
  public byte[] payload(int bytes) {
    PayloadLimits.requireFits("a payload", bytes);
    return seeds.payload(bytes);
  }

  @Override
  public void awaitAll(List<Call> calls) {
    SentCall.awaitAll(calls.stream().map(SentCall.class::cast).toList());
  }

  /** A condition can be costly to check, so a long wait checks it less often. */
  @Override
  public boolean happensWithin(String name, Duration limit, BooleanSupplier condition) {
    try (Stopwatch wait = monitor.clock().start()) {
      return monitor.poll(
              name, Collections.min(List.of(limit, QUICK_POLLING)), POLL_INTERVAL, condition)
          || (limit.compareTo(QUICK_POLLING) > 0
              && monitor.poll(name, limit.minus(wait.elapsed()), SLOW_POLL_INTERVAL, condition));
    }
  }

  @Override
  public void settle() {
    IdleWaiter.await(monitor, processes.running(), timing);
  }

  @Override
  public void during(String circumstance, Runnable part) {
    circumstances.addLast(circumstance);
    timeline.remark(circumstance);
    if (timeline.elapsed().minus(lastProgressLine).compareTo(LONGEST_SILENCE) > 0) {
      lastProgressLine = timeline.elapsed();
      listener.progress("  still in " + plan.id() + ": " + circumstance);
    }
    try {
      part.run();
    } catch (AssertionError failure) {
      outcome.happened(failure, String.join(", ", circumstances));
      throw failure;
    } finally {
      circumstances.removeLast();
    }
  }

  @Override
  public boolean step(String circumstance, Runnable part) {
    seeds.enterStep(circumstance);
    try {
      during(circumstance, part);
      // A leak that shows late belongs to this step, and not to the next.
      during(circumstance, outcome::runEndChecks);
      return true;
    } catch (AssertionError failure) {
      outcome.failStep(failure);
      processes.killAll();
      faults.close();
      lease.nodes().stream().distinct().forEach(Node::reset);
      monitor.clearFailure();
      return false;
    } finally {
      seeds.enterStep("");
    }
  }

  @Override
  public void note(String text) {
    timeline.note(text);
  }

  @Override
  public List<Program> programs() {
    return programs.prepare();
  }

  @Override
  public Duration cleanRunTime() {
    return plan.cleanRun().time(plan.id(), monitor, programs::runClean);
  }

  /** Gives what the scenario should end with, having thrown this. */
  public Throwable explain(Throwable thrown) {
    return outcome.explain(thrown);
  }

  /** Makes the checks that are due at a scenario's end, and throws if one fails. */
  public void finish() {
    outcome.finish(faults::close);
  }

  /** Hosts on which something could not be undone are never used again. */
  @Override
  public void close() {
    try {
      closer.close();
    } catch (RuntimeException e) {
      boolean lost = lease.nodes().stream().anyMatch(node -> node.loss().isPresent());
      lease.discard();
      if (lost) {
        return;
      }
      throw e;
    } finally {
      listener.ended(
          new ScenarioRecord(
              timeline.elapsed(), timeline.since(0), timeline.notes(), outcome.failures()));
    }
    if (faults.undoFailed()) {
      lease.discard();
    } else {
      lease.close();
    }
  }
}
