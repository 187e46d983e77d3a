package io.github.commskit.internal.report;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a job summary and error annotations, which the action hands to GitHub. */
final class GitHubReport {
  /** GitHub shows no more than these from one step. */
  private static final int MOST_ANNOTATIONS = 10;

  private static final int MOST_CAUSES = 50;

  private GitHubReport() {}

  static void write(Report report) {
    StringBuilder summary =
        new StringBuilder(
            "## comms\n\n"
                + fenced(report.title() + "\n" + report.circumstances() + "\n" + report.totals()));
    List<String> annotations = new ArrayList<>();
    report
        .error()
        .ifPresent(
            error -> {
              summary.append(fenced(error));
              annotations.add(annotation("comms", error));
            });
    report.causes(Verdict.FAILED, Verdict.ERROR).stream()
        .limit(MOST_CAUSES)
        .forEach(
            alike -> {
              summary.append(fenced(Summary.block(report, alike)));
              annotations.add(annotation(alike.get(0).id(), alike.get(0).message()));
            });
    report.causes(Verdict.SKIPPED).stream()
        .limit(MOST_CAUSES)
        .forEach(
            alike -> summary.append(fenced(alike.size() + " skipped: " + alike.get(0).headline())));
    Report.Conclusion conclusion = report.conclusion();
    if (conclusion.outcome() == Report.Outcome.INCOMPLETE) {
      summary.append(fenced(conclusion.sentence()));
      annotations.add(0, annotation("comms", conclusion.sentence()));
    }
    Path reports = report.settings().reportsDirectory();
    Directories.write(reports.resolve("summary.md"), summary.toString());
    Directories.write(
        reports.resolve("annotations.txt"),
        annotations.stream().limit(MOST_ANNOTATIONS).collect(Collectors.joining()));
  }

  /** The fence is longer than any run of backticks in the text, so nothing in it is markup. */
  private static String fenced(String text) {
    int longest =
        Pattern.compile("`+")
            .matcher(text)
            .results()
            .mapToInt(run -> run.group().length())
            .max()
            .orElse(0);
    String fence = "`".repeat(Math.max(3, longest + 1));
    return fence + "\n" + Text.printable(text) + "\n" + fence + "\n\n";
  }

  private static String annotation(String title, String message) {
    return "::error title="
        + data(title).replace(":", "%3A").replace(",", "%2C")
        + "::"
        + data(message)
        + "\n";
  }

  private static String data(String text) {
    return Text.printable(text).replace("%", "%25").replace("\n", "%0A");
  }
}
