package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Console.Level;
import io.github.commskit.internal.session.HelloReply;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Prints each result and puts it on disk as it comes, so that a killed run loses none. */
public final class Recorder {
  private final Console console;
  private final Map<String, String> checks = new HashMap<>();
  private Report report;

  public Recorder(Report report, Console console) {
    this.report = report;
    this.console = console;
  }

  public void begin(
      String runtime, HelloReply stack, List<String> planned, List<String> unselected) {
    report =
        new Report(
            report.settings(),
            runtime,
            Optional.of(stack),
            planned,
            unselected,
            List.of(),
            Optional.empty());
    JsonReport.write(report);
  }

  /** Says what a scenario checks, for the page. */
  public void describe(String id, String what) {
    checks.put(id, what);
  }

  public void record(Result result) {
    report = report.with(result);
    Result given = report.results().get(report.results().size() - 1);
    JsonReport.write(report);
    XmlReport.write(report, given.className());
    Level level =
        given.verdict().breaksBuild()
            ? Level.ERROR
            : given.verdict() == Verdict.SKIPPED ? Level.WARN : Level.INFO;
    console.print(
        level,
        label(given.verdict())
            + " "
            + given.id()
            + " ("
            + Text.seconds(given.took())
            + ")"
            + (given.message().isEmpty() ? "" : ": " + given.headline()));
  }

  public void recordBreakdown(Throwable cause) {
    report = report.brokenBy(Result.messageOf(cause));
  }

  public Report.Conclusion finish() {
    JsonReport.write(report);
    HtmlReport.write(report, checks);
    GitHubReport.write(report);
    if (!report.results().isEmpty()) {
      new Summary(report, console).print();
    }
    return report.conclusion();
  }

  static String label(Verdict verdict) {
    return Text.word(verdict).toUpperCase(Locale.ROOT);
  }
}
