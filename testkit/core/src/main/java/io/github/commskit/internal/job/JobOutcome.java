package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.observe.RankSnapshot;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.time.Timing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** Decides what a scenario ends with: whose fault a failure is, and what the ranks' exits add. */
final class JobOutcome {
  private final JobProcesses processes;
  private final JobMonitor monitor;
  private final Timeline timeline;
  private final Timing timing;
  private final Consumer<Failure> onFailure;
  private final Faults faults;
  private final KitTrouble kitTrouble;
  private final FailureDiagnostics diagnostics;
  private final RankOutput output;
  private final IdentityHashMap<Throwable, String> circumstances = new IdentityHashMap<>();
  private final List<Runnable> endChecks = new ArrayList<>();
  private final List<Failure> failures = new ArrayList<>();
  private boolean ended;
  private boolean aborted;

  /** {@code onFailure} is called while the ranks are still as the failure left them. */
  JobOutcome(RunningJob job, Path evidence, Consumer<Failure> onFailure) {
    this.processes = job.processes();
    this.monitor = job.monitor();
    this.timeline = job.timeline();
    this.timing = job.timing();
    this.onFailure = onFailure;
    this.faults = job.faults();
    this.kitTrouble = new KitTrouble(processes, monitor.clock(), timing, job.runsOnTimers());
    this.output = new RankOutput(processes.slots(), timeline, evidence);
    this.diagnostics =
        new FailureDiagnostics(
            processes,
            monitor,
            output,
            new RankStates(processes, evidence.resolve("ranks.txt")),
            job.stacks(),
            job.faults());
  }

  List<Failure> failures() {
    return List.copyOf(failures);
  }

  /** The innermost part of a scenario that a failure passes knows all its circumstances. */
  void happened(Throwable failure, String circumstance) {
    circumstances.putIfAbsent(failure, circumstance);
  }

  void checkAtEnd(Runnable check) {
    endChecks.add(check);
  }

  void runEndChecks() {
    List<Runnable> due = List.copyOf(endChecks);
    endChecks.clear();
    due.forEach(Runnable::run);
  }

  /** Keeps the failure of a sweep's step; throws if it is no failure of the stack's. */
  void failStep(AssertionError thrown) {
    diagnose(thrown)
        .ifPresent(
            error -> {
              throw error;
            });
    endChecks.clear();
  }

  Throwable explain(Throwable thrown) {
    aborted = thrown instanceof TestAbortedException;
    Optional<RuntimeException> error = kitTrouble.lostHost(thrown);
    if (error.isEmpty()
        && (thrown instanceof AssertionError || monitor.firstFailure().isPresent())) {
      error = diagnose(thrown);
    } else if (error.isEmpty()) {
      ended = !aborted;
      return thrown;
    }
    ended = true;
    return error.isPresent() ? error.get() : allFailures(thrown);
  }

  /** Records a failure, unless it proves to be an error, which it gives. */
  private Optional<RuntimeException> diagnose(Throwable thrown) {
    Optional<RuntimeException> error = kitTrouble.lostHost(thrown);
    if (error.isPresent()) {
      return error;
    }
    try {
      List<RankSnapshot> snapshots = diagnostics.look();
      // A rank's death comes first, since it is the likely cause of whatever its peers did next.
      Throwable cause = monitor.firstFailure().orElse(thrown);
      if (cause instanceof RuntimeException other) {
        return Optional.of(other);
      }
      Failure failure = diagnostics.describe(cause, circumstanceOf(thrown), snapshots);
      error =
          kitTrouble
              .lostHost(thrown)
              .or(() -> kitTrouble.pause(failure, cause))
              .or(() -> kitTrouble.missingInstruction(failure, cause))
              .or(() -> kitTrouble.brokenNetwork(faults));
      if (error.isEmpty()) {
        failures.add(failure);
        Symptom.of(cause).filter(symptom -> failure.kind() == FailureKind.LEAK).stream()
            .flatMap(symptom -> symptom.furtherPlaces().stream())
            .forEach(place -> failures.add(new Failure(failure.kind(), failure.message(), place)));
        timeline.remark("failed: " + failure.message().lines().findFirst().orElse(""));
        onFailure.accept(failure);
      }
      return error;
    } catch (KitException e) {
      return kitTrouble.lostHost(e).or(() -> Optional.of(e));
    }
  }

  private Optional<String> circumstanceOf(Throwable thrown) {
    return Stream.<Throwable>iterate(thrown, Objects::nonNull, Throwable::getCause)
        .map(circumstances::get)
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** The worst comes first, and gives its kind to the whole. */
  private StackFailure allFailures(@Nullable Throwable cause) {
    failures.sort(Comparator.comparing(Failure::kind));
    StackFailure failure =
        new StackFailure(
            failures.get(0).kind(),
            failures.stream().map(Failure::message).distinct().collect(Collectors.joining("\n")));
    failure.initCause(cause);
    return failure;
  }

  /**
   * Counts leaks once more, lets the idle ranks exit, and reads what sanitizers have to say.
   *
   * @param undoFaults lets frozen ranks run again
   */
  void finish(Runnable undoFaults) {
    try {
      if (!ended) {
        lastChecks(undoFaults);
      }
    } catch (AssertionError | RuntimeException e) {
      Throwable end = explain(e);
      if (end instanceof Error failure) {
        throw failure;
      }
      throw (RuntimeException) end;
    } finally {
      if (processes.slots().stream().allMatch(slot -> !ended || slot.node().loss().isEmpty())) {
        output.collect();
      }
    }
    if (!ended && !failures.isEmpty()) {
      throw allFailures(null);
    }
  }

  private void lastChecks(Runnable undoFaults) {
    // An exit is announced only after the rank's last output, so ask who is still there.
    for (SupervisedProcess process : processes.running()) {
      if (process.handle().signal(0) == 0) {
        monitor.await("the exit status of " + process, timing.step(), process::hasExited);
      }
    }
    monitor.throwFirstFailure();
    if (!aborted) {
      runEndChecks();
    }
    List<ProtocolClient> idle =
        processes.inService().stream().filter(client -> client.waitingIn().isEmpty()).toList();
    processes.inService().stream()
        .filter(client -> !idle.contains(client))
        .forEach(client -> client.process().kill());
    // One rank's exit may end the job for the others, which is no failure from here on.
    idle.forEach(client -> client.process().expectExit());
    undoFaults.run();

    new ExitCheck(monitor, timeline, timing)
        .await(
            idle.stream().map(ProtocolClient::process).toList(),
            "`quit`",
            () -> idle.forEach(ProtocolClient::quit))
        .forEach(
            late -> timeline.note("warning: " + late + " did not exit on `quit`, and was killed"));
    if (output.hasSanitizerReport()) {
      throw new StackFailure(FailureKind.SANITIZER, "");
    }
    output.requireSanitizersRan();
  }
}
