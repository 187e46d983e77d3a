package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.diagnosis.Diagnosis;
import io.github.commskit.internal.diagnosis.Elfutils;
import io.github.commskit.internal.diagnosis.HangAnalysis;
import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.diagnosis.ThreadStack;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.fault.CallFault;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.observe.RankSnapshot;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SanitizerReport;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.ProcessDump;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** After a failure: looks at the ranks, and finds its kind, its place and its message. */
final class FailureDiagnostics {
  private static final int SHOWN_REPORT_LINES = 14;

  /** Of a larger job's ranks, rank 0, the one that hangs and those that spin are traced first. */
  private static final int MOST_TRACED_RANKS = 16;

  private static final Duration EXIT_LIMIT = Duration.ofSeconds(6);

  private final JobProcesses processes;
  private final JobMonitor monitor;
  private final RankOutput output;
  private final RankStates states;
  private final JobStacks stacks;
  private final Faults faults;

  FailureDiagnostics(
      JobProcesses processes,
      JobMonitor monitor,
      RankOutput output,
      RankStates states,
      JobStacks stacks,
      Faults faults) {
    this.processes = processes;
    this.monitor = monitor;
    this.output = output;
    this.states = states;
    this.stacks = stacks;
    this.faults = faults;
  }

  /** Looks at the ranks. When it returns, the death of any of them has been reported. */
  List<RankSnapshot> look() {
    monitor.expectWork();
    List<SupervisedProcess> ranks = processes.underTest();
    try {
      List<RankSnapshot> snapshots = ranks.isEmpty() ? List.of() : RankSnapshot.take(ranks);
      Polling.holdsWithin(
          "the exit status of dead ranks",
          EXIT_LIMIT,
          () ->
              snapshots.stream()
                  .allMatch(snapshot -> snapshot.isAlive() || snapshot.process().hasExited()));
      return snapshots;
    } catch (TestAbortedException closedToUs) {
      return List.of();
    }
  }

  Failure describe(Throwable thrown, Optional<String> circumstance, List<RankSnapshot> snapshots) {
    Throwable cause =
        thrown.getCause() instanceof Symptom symptom
            ? symptom.correction().map(Throwable.class::cast).orElse(thrown)
            : thrown;
    String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString()).strip();
    Map<Integer, SanitizerReport> reports = output.takeSanitizerReports();
    Failure failure =
        reports.isEmpty()
            ? withWarning(withStacks(cause, message, snapshots), cause)
            : ofSanitizer(reports, message);
    Diagnosis injected = injectedCalls();
    List<String> lines = new ArrayList<>(injected.lines());
    circumstance.ifPresent(lines::add);
    lines.addAll(states.describe(snapshots, failure.message()));
    if (!stacks.isAvailable()
        && List.of(FailureKind.CRASH, FailureKind.HANG, FailureKind.LEAK)
            .contains(failure.kind())) {
      lines.add(Elfutils.MISSING);
    }
    return new Failure(
        failure.kind(),
        failure.message() + Text.below(lines),
        injected
            .place()
            .filter(place -> failure.place().code().isEmpty() || failure.kind() == FailureKind.HANG)
            .orElse(failure.place()));
  }

  /**
   * A refusal has no stack, but the stack may have logged its line. Which rank warns last is a
   * matter of timing, so the finding's id does not depend on it.
   */
  private Failure withWarning(Failure failure, Throwable cause) {
    int accused = Symptom.of(cause).map(Symptom::rank).orElse(0);
    return processes.slots().stream()
        .filter(slot -> failure.kind() == FailureKind.REFUSAL)
        .sorted(Comparator.comparing(slot -> slot.index() != accused))
        .flatMap(
            slot ->
                slot.log().lastWarning().stream()
                    .map(
                        warning ->
                            new Failure(
                                failure.kind(),
                                failure.message()
                                    + Text.below(
                                        List.of(
                                            Text.rank(slot.index())
                                                + " logged: "
                                                + warning.code())),
                                new Place(
                                    failure.place().key(),
                                    failure.place().code(),
                                    warning.sources()))))
        .findFirst()
        .orElse(failure);
  }

  /** Where the faults in system calls hit. */
  private Diagnosis injectedCalls() {
    List<String> lines = new ArrayList<>();
    List<Place> places = new ArrayList<>();
    for (CallFault fault : faults.takeCallFaults()) {
      for (ThreadStack thread :
          stacks.take(fault.process(), "as that call was " + fault.done(), fault::places)) {
        if (!thread.stack().own().isEmpty()) {
          String what = thread.thread().call() + " " + fault.done() + " in";
          lines.add(fault.process().who() + ": " + what + " " + thread.stack().brief());
          if (fault.isAPlaceAtFault()) {
            places.add(thread.stack().place(what + thread.stack().key(4), "after " + what));
          }
        }
      }
    }
    return new Diagnosis(
        lines.stream().distinct().limit(MOST_TRACED_RANKS).toList(),
        places.stream().min(Comparator.comparing(Place::key)));
  }

  private static Failure ofSanitizer(Map<Integer, SanitizerReport> reports, String consequence) {
    SanitizerReport report = reports.values().iterator().next();
    List<String> lines =
        new ArrayList<>(
            report.lines().stream()
                .skip(1)
                .filter(line -> !line.isBlank())
                .limit(SHOWN_REPORT_LINES)
                .toList());
    consequence
        .lines()
        .findFirst()
        .ifPresent(line -> lines.add(line.replaceFirst("; its last output:$", "")));
    return new Failure(
        FailureKind.SANITIZER,
        report.tool()
            + " reports an error in "
            + Text.ranks(List.copyOf(reports.keySet()))
            + ": "
            + report.headline()
            + Text.below(lines),
        Diagnosis.placeOf(report));
  }

  private Failure withStacks(Throwable cause, String message, List<RankSnapshot> snapshots) {
    Failure plain = Failure.of(cause, message);
    Optional<Symptom> symptom = Symptom.of(cause);
    int rank = symptom.map(Symptom::rank).orElse(-1);
    Diagnosis diagnosis =
        switch (plain.kind()) {
          case CRASH -> crashes(rank);
          case HANG -> hang(rank, snapshots).diagnose();
          case REFUSAL ->
              aRankHasTimedOut() ? hang(rank, snapshots).diagnoseIfClear() : Diagnosis.NONE;
          default -> Diagnosis.NONE;
        };
    // The frames come before the rank's last output, which they may make needless.
    String[] parts = message.split("; its last output:", 2);
    return new Failure(
        plain.kind() == FailureKind.REFUSAL && diagnosis.place().isPresent()
            ? FailureKind.HANG
            : plain.kind(),
        diagnosis.lines().isEmpty()
            ? message
            : parts[0]
                + Text.below(diagnosis.lines())
                + (parts.length == 1
                    ? ""
                    : "\n  its last output:" + parts[1].replace("\n", "\n  ")),
        diagnosis
            .place()
            // A check of the scenario's own, such as that no rank spins, is another fault than a
            // hang in the same code.
            .map(
                place ->
                    symptom.isEmpty() && plain.kind() == FailureKind.HANG
                        ? new Place(
                            plain.place().key() + " " + place.key(),
                            place.code(),
                            place.sources(),
                            place.detail())
                        : place)
            .orElse(diagnosis.refine(symptom.map(Symptom::place).orElse(plain.place()))));
  }

  /** Of several ranks that died, the first to be reported may only have followed another. */
  private Diagnosis crashes(int rank) {
    List<ThreadStack> dead =
        monitor.processes().stream()
            // Behind a launcher or a script, one that crashed may have a parent that lives on.
            .filter(process -> !process.wasKilled())
            .sorted(
                Comparator.comparing((SupervisedProcess process) -> process.rank() != rank)
                    .thenComparing(process -> !process.hasExited()))
            .limit(MOST_TRACED_RANKS)
            .sorted(Comparator.comparingLong(FailureDiagnostics::timeOfCrash))
            .flatMap(process -> stacks.crash(process).stream())
            .toList();
    List<String> lines = new ArrayList<>();
    Set<List<String>> shown = new HashSet<>();
    for (ThreadStack thread : dead) {
      List<String> trace = Diagnosis.ofCrash(thread).lines();
      if (shown.add(trace)) {
        trace.forEach(
            line ->
                lines.add(
                    thread.rank() == rank ? line : Text.rank(thread.rank()) + " crashed " + line));
      }
    }
    return new Diagnosis(
        lines, dead.stream().findFirst().flatMap(thread -> Diagnosis.ofCrash(thread).place()));
  }

  /** The same for all where the hosts have different clocks. */
  private static long timeOfCrash(SupervisedProcess process) {
    return process.node().files().layout().scratchIsShared()
        ? process.crashes().stream().mapToLong(ProcessDump::nanos).max().orElse(0)
        : 0;
  }

  /** It may have been waiting for a rank that hangs. */
  private boolean aRankHasTimedOut() {
    return processes.inService().stream()
        .flatMap(client -> client.lastRefused().stream())
        .anyMatch(Exchange::outlivedItsTimeout);
  }

  private HangAnalysis hang(int rank, List<RankSnapshot> snapshots) {
    List<RankSnapshot> living =
        snapshots.stream().filter(snapshot -> snapshot.process().isRunning()).toList();
    List<SupervisedProcess> traced =
        living.stream()
            .sorted(
                Comparator.comparing(
                        (RankSnapshot each) ->
                            each.process().rank() != rank && each.process().rank() != 0)
                    .thenComparing(each -> !each.spins()))
            .limit(MOST_TRACED_RANKS)
            .map(RankSnapshot::process)
            .filter(process -> !process.isFrozen())
            .sorted(Comparator.comparingInt(SupervisedProcess::rank))
            .toList();
    return new HangAnalysis(
        Parallel.map(traced, stacks::threads).stream().flatMap(List::stream).toList(),
        living.stream()
            .collect(
                Collectors.toMap(
                    snapshot -> snapshot.process().rank(),
                    RankSnapshot::second,
                    (first, other) ->
                        new Observation(
                            Stream.concat(first.processes().stream(), other.processes().stream())
                                .toList()))),
        faults.strays(),
        rank);
  }
}
