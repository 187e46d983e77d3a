package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Console.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.text.WordUtils;

/** The closing lines of a run: each cause of failure once, with its evidence and its replay. */
record Summary(Report report, Console console) {
  private static final int SHOWN_IDS = 12;
  private static final int WIDTH = 88;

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
    if (!report.having(Verdict.FAILED).isEmpty()) {
      console.print(Level.BLOCK, new Adoption(report).text());
    }
    console.print(Level.INFO, "Scenarios: " + report.totals());
    console.print(
        Level.INFO,
        "Report: " + shown(report, report.settings().reportsDirectory().resolve("index.html")));
  }

  static String block(Report report, List<Result> alike) {
    Result first = alike.get(0);
    List<String> lines = new ArrayList<>(List.of(first.message()));
    if (Files.isDirectory(report.evidence(first))) {
      lines.add("evidence: " + shown(report, report.evidence(first)) + "/");
    }
    lines.add("replay:   " + report.replay(first));
    if (alike.size() > 1) {
      lines.add("likewise: " + (alike.size() - 1) + " more");
      List<String> ids = alike.stream().skip(1).limit(SHOWN_IDS).map(Result::id).toList();
      String rest = alike.size() > SHOWN_IDS + 1 ? ", ..." : "";
      WordUtils.wrap(String.join(", ", ids) + rest, WIDTH, "\n", false)
          .lines()
          .forEach(line -> lines.add("  " + line));
    }
    return Recorder.label(first.verdict()) + " " + first.id() + Text.below(lines);
  }

  private static Path shown(Report report, Path path) {
    Path here = report.settings().projectRoot();
    return path.startsWith(here) ? here.relativize(path) : path;
  }
}
