package io.github.commskit.internal.inspection;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.diagnosis.Diagnosis;
import io.github.commskit.internal.diagnosis.Elfutils;
import io.github.commskit.internal.diagnosis.HangAnalysis;
import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.diagnosis.NativeStack;
import io.github.commskit.internal.diagnosis.ThreadStack;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.FormerIds;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.observe.RankSnapshot;
import io.github.commskit.internal.process.DoubleClose;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SanitizerReport;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.ProcessDump;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** After a failure: looks at the ranks, and finds its kind, its place and its message. */
public final class FailureDiagnostics {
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

  public FailureDiagnostics(
      JobProcesses processes, RankOutput output, JobStacks stacks, Faults faults, Path evidence) {
    this.processes = processes;
    this.monitor = processes.monitor();
    this.output = output;
    this.states = new RankStates(processes, evidence.resolve("ranks.txt"));
    this.stacks = stacks;
    this.faults = faults;
  }

  /** Looks at the ranks. When it returns, the death of any of them has been reported. */
  public List<RankSnapshot> look() {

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

  /** Gives one failure, or for a leak one for each place. */
  public List<Failure> describe(
      Throwable thrown,
      String scenario,
      Optional<String> circumstance,
      List<RankSnapshot> snapshots) {
    Throwable cause =
        thrown.getCause() instanceof Symptom symptom
            ? symptom.correction().map(Throwable.class::cast).orElse(thrown)
            : thrown;
    Failure seen = Failure.of(cause, scenario);
    Map<Integer, SanitizerReport> reports = output.takeSanitizerReports();
    Failure failure =
        reports.isEmpty()
            ? withWarning(withStacks(seen, cause, scenario, snapshots), cause)
            : ofSanitizer(reports, seen.message());
    FailureKind kind = failure.kind();
    CallPlaces calls = CallPlaces.of(faults.takeCallFaults(kind), stacks);
    List<String> lines = new ArrayList<>(calls.lines());
    circumstance.ifPresent(lines::add);
    lines.addAll(states.describe(snapshots, failure.message()));
    if (!stacks.isAvailable()
        && List.of(FailureKind.CRASH, FailureKind.HANG, FailureKind.LEAK).contains(kind)) {
      lines.add(Elfutils.MISSING);
    }

    String message = failure.message() + Text.below(lines);
    return Stream.concat(
            Stream.of(calls.locate(failure.withMessage(message))),
            Symptom.of(cause).filter(symptom -> kind == FailureKind.LEAK).stream()
                .flatMap(symptom -> symptom.furtherPlaces().stream())
                .map(place -> Failure.at(place, kind, message)))
        .toList();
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
                                    warning.sources(),
                                    failure.place().detail()),
                                failure.formerId())))
        .findFirst()
        .orElse(failure);
  }

  private static Failure ofSanitizer(Map<Integer, SanitizerReport> reports, String consequence) {
    SanitizerReport report = reports.values().iterator().next();
    List<String> lines =
        new ArrayList<>(
            Text.atMost(
                SHOWN_REPORT_LINES,
                report.lines().stream().skip(1).filter(line -> !line.isBlank()).toList(),
                " lines, among the rank's logs"));
    consequence.lines().findFirst().ifPresent(lines::add);
    return Failure.at(
        Diagnosis.placeOf(report),
        FailureKind.SANITIZER,
        report.tool()
            + " reports an error in "
            + Text.ranks(List.copyOf(reports.keySet()))
            + ": "
            + report.headline()
            + Text.below(lines));
  }

  private Failure withStacks(
      Failure seen, Throwable cause, String scenario, List<RankSnapshot> snapshots) {
    Optional<Symptom> symptom = Symptom.of(cause);
    int rank = symptom.map(Symptom::rank).orElse(-1);
    // A rank may have exited only because another process had crashed.
    FailureKind kind =
        seen.kind() == FailureKind.EXIT && anyHasCrashed() ? FailureKind.CRASH : seen.kind();
    Diagnosis diagnosis =
        switch (kind) {
          case CRASH -> crashes(rank);
          case EXIT -> symptom.map(known -> exit(known, scenario)).orElse(Diagnosis.NONE);
          case HANG -> hang(rank, snapshots).diagnose();
          case REFUSAL ->
              aRankHasTimedOut() ? hang(rank, snapshots).diagnoseIfClear() : Diagnosis.NONE;
          default ->
              cause.getCause() instanceof DoubleClose twice ? doubleClose(twice) : Diagnosis.NONE;
        };

    // The frames come before the rank's last output, which they may make needless.
    String headline = Text.firstLine(seen.message());
    String message =
        headline + Text.below(diagnosis.lines()) + seen.message().substring(headline.length());
    if (diagnosis.place().isEmpty()) {
      Failure known = symptom.map(each -> Failure.at(each.place(), kind, message)).orElse(seen);
      return new Failure(kind, message, diagnosis.refine(known.place()), known.formerId());
    }
    Place place = diagnosis.place().get();
    if (symptom.isEmpty() && kind == FailureKind.HANG) {
      // A scenario's own check, such as that no rank spins, is another fault than a hang there.
      return new Failure(
          kind,
          message,
          new Place(
              seen.place().key() + " " + place.key(),
              place.code(),
              place.sources(),
              place.detail()),
          FormerIds.of(kind, FormerIds.keyOfCheck(cause) + " " + place.key()));
    }
    return Failure.at(place, kind == FailureKind.REFUSAL ? FailureKind.HANG : kind, message);
  }

  private Diagnosis doubleClose(DoubleClose twice) {
    List<NativeStack> both =
        stacks.take(twice.process(), "as it closed the socket", twice::closes).stream()
            .map(ThreadStack::stack)
            .filter(stack -> !stack.own().isEmpty())
            .toList();
    return both.size() < 2
        ? Diagnosis.NONE
        : new Diagnosis(
            List.of(
                "closed first in " + both.get(1).brief(), "closed again in " + both.get(0).brief()),
            Optional.of(
                both.get(0)
                    .place("closed again in " + both.get(0).key(4), "closes a socket again in")));
  }

  private boolean anyHasCrashed() {
    return monitor.processes().stream()
        .filter(process -> !process.wasKilled())
        .flatMap(
            process ->
                Stream.concat(
                    process.exitStatus().stream(),
                    process.crashes().stream().map(dump -> new ExitStatus(dump.signal()))))
        .anyMatch(ExitStatus::isFault);
  }

  private Diagnosis exit(Symptom symptom, String scenario) {
    return monitor.processes().stream()
        .filter(
            process ->
                process.rank() == symptom.rank() && process.hasExited() && !process.wasKilled())
        .reduce((earlier, later) -> later)
        .map(
            process ->
                ExitDiagnosis.of(
                    symptom.place(), stacks.exit(process), process.log().lastLines(), scenario))
        .orElse(Diagnosis.NONE);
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
    Diagnosis first = dead.stream().findFirst().map(Diagnosis::ofCrash).orElse(Diagnosis.NONE);
    return new Diagnosis(lines, first.place(), first.detail());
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

  private boolean isPolled(SupervisedProcess process) {
    return processes.inService().stream()
        .filter(client -> client.process().equals(process))
        .flatMap(client -> client.waitingIn().stream())
        .anyMatch(exchange -> exchange.steps() > 0);
  }

  private HangAnalysis hang(int rank, List<RankSnapshot> snapshots) {
    List<RankSnapshot> living =
        snapshots.stream().filter(snapshot -> !snapshot.process().hasExited()).toList();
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
        Parallel.map(traced, process -> stacks.threads(process, isPolled(process))).stream()
            .flatMap(List::stream)
            .toList(),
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
