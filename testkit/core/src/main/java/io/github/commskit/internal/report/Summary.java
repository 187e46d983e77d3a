package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Console.Level;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.ShellWords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** The closing lines of a run: each cause of failure once, with its evidence and its replay. */
record Summary(Report report, Console console) {
  private static final int SHOWN_IDS = 12;

  void print() {
    for (Verdict verdict : List.of(Verdict.FAILED, Verdict.ERROR)) {
      byCause(verdict).forEach(alike -> console.print(Level.ERROR, "\n" + block(alike)));
    }
    console.print(Level.INFO, "");
    byCause(Verdict.SKIPPED)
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
      console.print(
          Level.INFO,
          "To accept today's failures, add this to the plugin's <configuration>:\n  <knownFailures>"
              + failed.stream()
                  .map(
                      result ->
                          "\n    <knownFailure>"
                              + StringEscapeUtils.escapeXml10(result.id())
                              + "</knownFailure>")
                  .collect(Collectors.joining())
              + "\n  </knownFailures>");
    }
    console.print(
        Level.INFO,
        "Scenarios: "
            + Arrays.stream(Verdict.values())
                .map(verdict -> report.having(verdict).size() + " " + Text.word(verdict))
                .collect(Collectors.joining(", ")));
    console.print(Level.INFO, "Reports: " + shown(report.settings().reportsDirectory()));
  }

  /** Messages that differ only in their numbers have one cause. */
  private Collection<List<Result>> byCause(Verdict verdict) {
    return report.having(verdict).stream()
        .collect(
            Collectors.groupingBy(
                result -> result.headline().replaceAll("\\d+", "#"),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  private String block(List<Result> alike) {
    Result first = alike.get(0);
    Settings settings = report.settings();
    List<String> lines = new ArrayList<>(List.of(first.message()));
    Path evidence = settings.reportsDirectory().resolve(Evidence.directoryName(first.id()));
    if (Files.isDirectory(evidence)) {
      lines.add("evidence: " + shown(evidence) + "/");
    }
    lines.add(
        "replay:   "
            + settings.replay()
            + " "
            + ShellWords.quote("-Dcomms.scenarios=" + first.id().replaceFirst("\\[\\d+]$", ""))
            + " -Dcomms.seed="
            + settings.seed());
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

  private Path shown(Path path) {
    Path here = report.settings().projectRoot();
    return path.startsWith(here) ? here.relativize(path) : path;
  }
}
