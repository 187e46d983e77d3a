package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.Baseline.Change;
import io.github.commskit.internal.report.CatalogueEntry.Trait;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** What a run means for the build, with the sentence that Maven ends on. */
public record Conclusion(Outcome outcome, String sentence) {
  /** Only {@code FAILED} can be tolerated. */
  public enum Outcome {
    PASSED,
    FAILED,
    INCOMPLETE,
    ERROR
  }

  static Conclusion of(Report report) {
    Map<Change, List<String>> changes =
        report.facts().baseline().map(baseline -> baseline.compare(report)).orElse(Map.of());
    List<Result> errors = report.having(Verdict.ERROR);
    List<Result> forbidden =
        report.having(Verdict.SKIPPED).stream()
            .filter(
                result ->
                    report.settings().strict()
                        && !result.switchedOff()
                        && !result.entry().is(Trait.MAY_BE_SKIPPED))
            .toList();
    List<Result> failed =
        report.having(Verdict.FAILED).stream()
            .filter(
                result ->
                    !changes
                        .getOrDefault(Change.NOT_IN_THE_BASELINE, List.of())
                        .contains(result.id()))
            .sorted(Comparator.comparing(result -> result.failures().get(0).kind()))
            .toList();
    List<String> unchecked = changes.getOrDefault(Change.NO_LONGER_CHECKED, List.of());
    if (report.error().isPresent()) {
      return new Conclusion(Outcome.ERROR, report.error().get());
    } else if (!errors.isEmpty()) {
      return about(Outcome.ERROR, errors, "ended with an error", "first");
    } else if (!forbidden.isEmpty()) {
      return about(
          Outcome.INCOMPLETE, forbidden, "had to be skipped, which comms.strict forbids", "first");
    } else if (!failed.isEmpty()) {
      return about(
          Outcome.FAILED,
          failed,
          changes.isEmpty() ? "failed" : "failed that did not fail so in the baseline",
          "worst");
    } else if (!unchecked.isEmpty()) {
      return new Conclusion(
          Outcome.INCOMPLETE,
          Text.count(unchecked.size(), "scenario")
              + " of the baseline "
              + (unchecked.size() == 1
                  ? "is no longer checked: "
                  : "are no longer checked; the first is ")
              + unchecked.get(0));
    }
    return ofARunWithNoFailure(report);
  }

  /** The protocol's checks pass on an adapter that offers nothing, so they count only if alone. */
  private static Conclusion ofARunWithNoFailure(Report report) {
    List<Result> others =
        report.results().stream()
            .filter(result -> !result.entry().is(Trait.ABOUT_THE_ADAPTER))
            .toList();
    List<Result> counted = others.isEmpty() ? report.results() : others;
    if (counted.stream().anyMatch(result -> result.verdict().isResult())) {
      return new Conclusion(Outcome.PASSED, "");
    }
    return new Conclusion(
        Outcome.INCOMPLETE,
        "no check ran to a result: every selected scenario about the stack was unsupported or"
            + " skipped"
            + counted.stream()
                .findFirst()
                .map(first -> "; " + first.id() + ": " + first.headline())
                .orElse(""));
  }

  private static Conclusion about(
      Outcome outcome, List<Result> results, String what, String which) {
    Result first = results.get(0);
    return new Conclusion(
        outcome,
        Text.count(results.size(), "scenario")
            + " "
            + what
            + (results.size() == 1 ? ": " : "; the " + which + " is ")
            + first.id()
            + ": "
            + first.headline());
  }
}
