package io.github.commskit.internal.report;

import static org.assertj.core.api.Assertions.entry;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.evidence.ScenarioRecord;
import io.github.commskit.internal.report.CatalogueEntry.Trait;
import io.github.commskit.internal.settings.Secrets;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Builds reports for tests. */
final class Reports {
  private Reports() {}

  private static CatalogueEntry entry(String id, Trait... traits) {
    return new CatalogueEntry(id, "A", "", Set.of(traits));
  }

  private static Result result(
      CatalogueEntry entry, Optional<Throwable> thrown, List<Failure> failures) {
    return Result.of(
        entry.id(),
        entry,
        thrown,
        new ScenarioRecord(Duration.ZERO, List.of(), List.of(), failures),
        new Secrets(List.of()));
  }

  static Result passed(String id) {
    return result(entry(id, Trait.SELECTED), Optional.empty(), List.of());
  }

  static Result thrown(String id, Throwable thrown, Trait... traits) {
    return result(
        entry(
            id, Stream.concat(Stream.of(Trait.SELECTED), Stream.of(traits)).toArray(Trait[]::new)),
        Optional.of(thrown),
        List.of());
  }

  /** A failure in a function of the stack. */
  static Result failed(String id, FailureKind kind, String function) {
    return failed(id, kind, new Place(function, "in " + function, List.of()));
  }

  static Result failed(String id, FailureKind kind, Place place) {
    String message = "rank 1 failed in " + id;
    return result(
        entry(id, Trait.SELECTED),
        Optional.of(new StackFailure(kind, message)),
        List.of(new Failure(kind, message, place)));
  }

  static Result failed(String id) {
    return failed(id, FailureKind.HANG, "accept");
  }

  static Report of(Map<String, String> properties, Result... results) {
    return of(properties, List.of(), results);
  }

  /** The catalogue has the results' ids, and the unselected ones. */
  static Report of(Map<String, String> properties, List<String> unselected, Result... results) {
    return of(properties, unselected, true, results);
  }

  static Report of(
      Map<String, String> properties,
      List<String> unselected,
      boolean stackTraces,
      Result... results) {
    Settings settings = SettingsReader.read(properties, Map.of());
    Report report =
        Report.of(
            new RunFacts(
                settings,
                Instant.EPOCH,
                "process",
                Optional.empty(),
                Stream.concat(
                        Stream.of(results).map(Result::entry),
                        unselected.stream().map(Reports::entry))
                    .toList(),
                Baseline.read(settings.baseline(), stackTraces),
                stackTraces));
    for (Result result : results) {
      report = report.with(report.judged(result));
    }
    return report;
  }

  static String printed(Report report) {
    List<String> lines = new ArrayList<>();
    new Summary(report).print((level, text) -> lines.add(text));
    return String.join("\n", lines);
  }
}
