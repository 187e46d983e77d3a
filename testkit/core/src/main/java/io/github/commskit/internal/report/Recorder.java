package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Console.Level;
import java.util.HashSet;
import java.util.Set;

/**
 * Prints each result and puts it on disk as it comes, so that a killed run loses none. Thread-safe.
 */
public final class Recorder {
  private final Console console;
  private final Set<CatalogueEntry> done = new HashSet<>();
  private Report report;
  private boolean finished;

  public Recorder(RunFacts facts, Console console) {
    this.report = Report.of(facts);
    this.console = console;
  }

  public synchronized void begin(RunFacts facts) {
    if (!finished) {
      report = Report.of(facts);
      JsonReport.write(report);
    }
  }

  public synchronized void record(Result raw) {
    if (finished) {
      return;
    }
    Result result = report.judged(raw);
    report = report.with(result);
    done.add(result.entry());
    XmlReport.write(report, result.entry().className());
    // These come by the hundred. The summary gives their reasons, and the next write has them.
    if (result.verdict() != Verdict.UNSUPPORTED && result.verdict() != Verdict.SKIPPED) {
      JsonReport.write(report);
      boolean warns = result.verdict() == Verdict.PASSED && result.message().contains("warning: ");
      console.print(
          result.verdict().breaksBuild() ? Level.ERROR : warns ? Level.WARN : Level.INFO,
          result.verdict().label()
              + " "
              + result.id()
              + " ("
              + Text.seconds(result.took())
              + ", "
              + progress()
              + ")"
              + (result.message().isEmpty()
                  ? ""
                  : ": " + (warns ? firstWarning(result) : result.headline())));
    }
  }

  private static String firstWarning(Result result) {
    return result
        .message()
        .lines()
        .filter(line -> line.contains("warning: "))
        .findFirst()
        .orElseThrow();
  }

  private String progress() {
    return done.size() + " of " + report.facts().selected().size();
  }

  /** Records what broke the run as a whole. After {@link #finish}, the files are written again. */
  public synchronized void recordBreakdown(Throwable cause) {
    boolean first = report.error().isEmpty();
    report = report.brokenBy(Result.messageOf(cause));
    if (finished && first) {
      writeFiles();
    }
  }

  /** Finishes at once. The scenarios that are running or still to come get no verdict. */
  public synchronized void interrupt() {
    if (!finished) {
      report = report.brokenBy("the run was interrupted after " + progress() + " scenarios");
      finish();
    }
  }

  /** Writes all reports, and prints the summary. */
  public synchronized void finish() {
    if (!finished) {
      finished = true;
      writeFiles();
      if (!report.results().isEmpty()) {
        new Summary(report).print(console);
      }
    }
  }

  private void writeFiles() {
    JsonReport.write(report);
    HtmlReport.write(report);
    GitHubReport.write(report);
  }

  public synchronized Conclusion conclusion() {
    return Conclusion.of(report);
  }
}
