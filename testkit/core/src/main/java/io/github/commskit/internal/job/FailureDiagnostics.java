package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.observe.RankSnapshot;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SanitizerReport;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.time.Polling;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.opentest4j.TestAbortedException;

/** After a failure: saves the state of every rank, and puts what matters of it into the message. */
final class FailureDiagnostics {
  private static final int SHOWN_RANKS = 8;
  private static final int SHOWN_REPORT_LINES = 14;
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(6);

  private final JobProcesses processes;
  private final JobMonitor monitor;
  private final RankOutput output;
  private final Path evidence;
  private final StringBuilder record = new StringBuilder();

  FailureDiagnostics(JobProcesses processes, JobMonitor monitor, RankOutput output, Path evidence) {
    this.processes = processes;
    this.monitor = monitor;
    this.output = output;
    this.evidence = evidence;
  }

  /** Looks at the ranks. When it returns, the death of any of them has been reported. */
  List<RankSnapshot> look() {
    monitor.expectWork();
    List<SupervisedProcess> ranks =
        processes.inService().stream().map(ProtocolClient::process).toList();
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
      record.append(closedToUs.getMessage()).append('\n');
      return List.of();
    }
  }

  Failure describe(Throwable thrown, Optional<String> circumstance, List<RankSnapshot> snapshots) {
    Throwable cause =
        Symptom.of(thrown)
            .filter(symptom -> symptom.equals(thrown.getCause()))
            .flatMap(Symptom::correction)
            .map(Throwable.class::cast)
            .orElse(thrown);
    FailureKind kind =
        cause instanceof StackFailure failure ? failure.kind() : FailureKind.WRONG_DATA;
    String headline = Objects.requireNonNullElse(cause.getMessage(), cause.toString()).strip();
    Place place =
        Symptom.of(cause)
            .map(symptom -> Place.withoutCode(symptom.subject()))
            .orElseGet(() -> Place.ofCheck(cause));
    List<String> lines = new ArrayList<>();
    Map<Integer, SanitizerReport> reports = output.takeSanitizerReports();
    if (!reports.isEmpty()) {
      SanitizerReport report = reports.values().iterator().next();
      lines.addAll(
          report.lines().stream()
              .skip(1)
              .filter(line -> !line.isBlank())
              .limit(SHOWN_REPORT_LINES)
              .toList());
      headline
          .lines()
          .findFirst()
          .ifPresent(line -> lines.add(line.replaceFirst("; its last output:$", "")));
      headline =
          report.tool()
              + " reports an error in "
              + Text.ranks(List.copyOf(reports.keySet()))
              + ": "
              + report.headline();
      kind = FailureKind.SANITIZER;
      place = Place.withoutCode(report.tool());
    }
    circumstance.ifPresent(lines::add);
    lines.addAll(states(snapshots, headline));
    Directories.write(evidence.resolve("ranks.txt"), record.toString());
    return new Failure(kind, headline + Text.below(lines), place);
  }

  /** Gives the lines that belong in the message, and records all. */
  private List<String> states(List<RankSnapshot> snapshots, String headline) {
    List<String> lines = new ArrayList<>();
    for (RankSnapshot snapshot : snapshots) {
      SupervisedProcess process = snapshot.process();
      ProtocolClient client = processes.slots().get(process.rank()).client().orElseThrow();
      Optional<Exchange> request = client.waitingIn();
      String state =
          process.who()
              + process
                  .exitStatus()
                  .map(status -> " " + status)
                  .orElseGet(
                      () ->
                          request
                                  .map(open -> " waits in `" + open.verb() + "`")
                                  .orElse(" has no request open")
                              + process.log().call().map(call -> ", in " + call).orElse("")
                              + " ("
                              + snapshot.activity()
                              + ")");
      record
          .append(state)
          .append(
              request
                  .map(open -> "\n  for " + Text.seconds(open.age()) + ": " + open.request())
                  .orElse(""))
          .append(Text.below(snapshot.lines()))
          .append("\n\n");
      if (process.hasExited()
          ? !headline.contains(state)
          : (request.isPresent() || snapshot.spins()) && lines.size() < SHOWN_RANKS) {
        lines.add(state);
      }
      client
          .lastRefused()
          .filter(
              refused ->
                  lines.size() < SHOWN_RANKS
                      && !headline.contains(refused.answer().orElseThrow().text()))
          .ifPresent(
              refused ->
                  lines.add(
                      process.who()
                          + " had answered `"
                          + refused.verb()
                          + "` with an error: "
                          + refused.answer().orElseThrow().text()));
    }
    return lines;
  }
}
