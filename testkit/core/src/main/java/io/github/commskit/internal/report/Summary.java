package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Console.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** The closing lines of a run: each cause of failure once, with its evidence and its replay. */
record Summary(Report report, Console console) {
  private static final int SHOWN_IDS = 12;

  void print() {
    report
        .causes(Verdict.FAILED, Verdict.ERROR)
        .forEach(alike -> console.print(Level.ERROR, "\n" + block(report, alike)));
    console.print(Level.INFO, "");
    report
        .causes(Verdict.SKIPPED)
        .forEach(
            alike ->
                console.print(Level.WARN, alike.size() + " skipped: " + alike.get(0).headline()));
    report
        .staleKnownFailures()
        .forEach(
            glob ->
                console.print(
                    Level.WARN,
                    "stale known failure: nothing under "
                        + glob
                        + " failed; take it off the list"));
    List<Result> failed = report.having(Verdict.FAILED);
    if (!failed.isEmpty()) {
      Stream<String> entries =
          Stream.concat(
              report.settings().knownFailures().stream()
                  .filter(known -> !report.staleKnownFailures().contains(known.pattern().glob()))
                  .map(known -> entry(known.pattern().glob(), known.reason())),
              failed.stream().map(result -> entry(result.id(), "")));
      console.print(
          Level.INFO,
          "To accept today's failures, put this in the plugin's <configuration>:\n  <knownFailures>"
              + entries.collect(Collectors.joining())
              + "\n  </knownFailures>");
    }
    console.print(Level.INFO, "Scenarios: " + report.totals());
    console.print(
        Level.INFO,
        "Report: " + shown(report, report.settings().reportsDirectory().resolve("index.html")));
  }

  private static String entry(String glob, String reason) {
    String id = StringEscapeUtils.escapeXml10(glob);
    return "\n    <knownFailure>"
        + (reason.isEmpty()
            ? id
            : "<id>" + id + "</id><reason>" + StringEscapeUtils.escapeXml10(reason) + "</reason>")
        + "</knownFailure>";
  }

  static String block(Report report, List<Result> alike) {
    Result first = alike.get(0);
    List<String> lines = new ArrayList<>(List.of(first.message()));
    if (Files.isDirectory(report.evidence(first))) {
      lines.add("evidence: " + shown(report, report.evidence(first)) + "/");
    }
    lines.add("replay:   " + report.replay(first));
    if (alike.size() > 1) {
      lines.add(
          "likewise: "
              + alike.stream()
                  .skip(1)
                  .limit(SHOWN_IDS)
                  .map(Result::id)
                  .collect(Collectors.joining(", "))
              + (alike.size() > SHOWN_IDS + 1
                  ? " and " + (alike.size() - SHOWN_IDS - 1) + " more"
                  : ""));
    }
    return Recorder.label(first.verdict()) + " " + first.id() + Text.below(lines);
  }

  private static Path shown(Report report, Path path) {
    Path here = report.settings().projectRoot();
    return path.startsWith(here) ? here.relativize(path) : path;
  }
}
