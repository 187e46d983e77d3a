package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Console.Level;
import io.github.commskit.internal.settings.KnownFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/** The closing lines of a run: its findings, each with its evidence, and what was not checked. */
record Summary(Report report) {
  private static final int SHOWN_IDS = 12;
  private static final int WIDTH = 88;

  void print(Console console) {
    List<Finding> open = Finding.open(report);
    console.print(Level.INFO, "");
    console.print(open.isEmpty() ? Level.INFO : Level.ERROR, findings());
    blocks().forEach(block -> console.print(Level.ERROR, "\n" + block));
    console.print(Level.INFO, "");
    changes().forEach(line -> console.print(Level.INFO, line));
    NotChecked.all(report)
        .forEach(group -> console.print(group.isSkipped() ? Level.WARN : Level.INFO, group.line()));
    for (KnownFailure stale : new KnownFailures(report).stale()) {
      console.print(
          Level.WARN,
          "stale known failure: nothing under " + stale.text() + " failed; take it off the list");
    }
    if (!open.isEmpty() && report.facts().baseline().isEmpty()) {
      console.print(
          Level.INFO,
          "To fail only on what is new or changed, keep comms-report.json and name it in"
              + " comms.baseline.");
      console.print(Level.BLOCK, new KnownFailureSuggestion(report).text());
    }
    console.print(Level.INFO, "Scenarios: " + report.totals());
    console.print(
        Level.INFO, "Report: " + shown(report.settings().reportsDirectory().resolve("index.html")));
  }

  /** The count, and a line for each. */
  String findings() {
    return Finding.count(report)
        + Text.below(
            Finding.all(report).stream()
                .map(finding -> finding.line() + (finding.isKnown() ? " (known)" : ""))
                .toList());
  }

  /** One for each finding that is not known, and for each cause of an error. */
  List<String> blocks() {
    return Stream.concat(
            Finding.open(report).stream()
                .map(
                    finding ->
                        block(
                            finding.first().message(),
                            finding.results(),
                            List.of("finding:  " + finding.id()))),
            report.byReason(Verdict.ERROR).stream()
                .map(alike -> block(alike.get(0).message(), alike, List.of())))
        .toList();
  }

  /** What differs from the baseline, if there is one. */
  List<String> changes() {
    if (report.facts().baseline().isEmpty()) {
      return List.of();
    }
    Map<Baseline.Change, List<String>> changes = report.facts().baseline().get().compare(report);
    List<String> lines =
        new ArrayList<>(List.of("Against the baseline:" + (changes.isEmpty() ? " no change" : "")));
    changes.forEach(
        (change, ids) ->
            lines.add(
                "  "
                    + ids.size()
                    + " "
                    + change.words
                    + (change == Baseline.Change.SAME
                        ? ""
                        : ":" + Text.below(wrapped(withVerdicts(change, ids), "  ")))));
    return lines;
  }

  /** Of the scenarios that the baseline lacks, those that failed matter most. */
  private List<String> withVerdicts(Baseline.Change change, List<String> ids) {
    if (change != Baseline.Change.NOT_IN_THE_BASELINE) {
      return ids;
    }
    List<String> failed =
        report.having(Verdict.FAILED).stream().map(Result::id).filter(ids::contains).toList();
    return Stream.concat(
            failed.stream().map(id -> id + " (failed)"),
            shortened(ids.stream().filter(id -> !failed.contains(id)).toList()).stream())
        .toList();
  }

  private String block(String message, List<Result> alike, List<String> more) {
    Result first = alike.get(0);
    List<String> lines =
        new ArrayList<>(List.of(first.failures().size() > 1 ? message : first.message()));
    lines.addAll(more);
    if (Files.isDirectory(report.evidence(first))) {
      lines.add("evidence: " + shown(report.evidence(first)) + "/");
    }
    lines.add("replay:   " + report.replay(first));
    if (alike.size() > 1) {
      lines.add("likewise: " + (alike.size() - 1) + " more");
      lines.addAll(wrapped(shortened(alike.stream().skip(1).map(Result::id).toList()), "  "));
    }
    return first.verdict().label() + " " + first.id() + Text.below(lines);
  }

  private static List<String> shortened(List<String> ids) {
    return ids.size() <= SHOWN_IDS
        ? ids
        : Stream.concat(ids.stream().limit(SHOWN_IDS), Stream.of("...")).toList();
  }

  private static List<String> wrapped(List<String> items, String indent) {
    return WordUtils.wrap(String.join(", ", items), WIDTH, "\n", false)
        .lines()
        .map(line -> indent + line)
        .toList();
  }

  private Path shown(Path path) {
    Path here = report.settings().projectRoot();
    return path.startsWith(here) ? here.relativize(path) : path;
  }
}
