package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.EvidenceDirectory;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.ShellWords;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A run so far.
 *
 * @param results in the catalogue's order, whatever the order in which they ended
 * @param error what broke the run as a whole, if anything did
 */
public record Report(RunFacts facts, List<Result> results, Optional<String> error) {
  public static Report of(RunFacts facts) {
    return new Report(facts, List.of(), Optional.empty());
  }

  Settings settings() {
    return facts.settings();
  }

  /** Makes a failure a known one if the baseline has the same, or a list accepts it. */
  Result judged(Result result) {
    if (result.verdict() != Verdict.FAILED) {
      return result;
    }
    Optional<Baseline.Change> change =
        facts.baseline().flatMap(baseline -> baseline.changeOf(result));
    if (change.equals(Optional.of(Baseline.Change.CHANGED))
        && !new KnownFailures(this).namesEachFailureOf(result)) {
      return result.as(
          Verdict.FAILED,
          "in the baseline: " + facts.baseline().orElseThrow().describe(result.id()));
    }
    Result listed = new KnownFailures(this).apply(result);
    return listed.verdict() == Verdict.FAILED && change.equals(Optional.of(Baseline.Change.SAME))
        ? result.as(Verdict.KNOWN_FAILURE, "known: the baseline has the same failure")
        : listed;
  }

  Report with(Result result) {
    List<Result> more = new ArrayList<>(results);
    int place = facts.catalogue().indexOf(result.entry());
    int at = more.size();
    while (at > 0 && facts.catalogue().indexOf(more.get(at - 1).entry()) > place) {
      at--;
    }
    more.add(at, result);
    return new Report(facts, List.copyOf(more), error);
  }

  Report brokenBy(String cause) {
    return new Report(
        facts, results, error.or(() -> Optional.of(settings().secrets().hide(cause))));
  }

  List<Result> having(Verdict... verdicts) {
    return results.stream().filter(result -> List.of(verdicts).contains(result.verdict())).toList();
  }

  /** The results with this verdict, by reason: messages that differ only in numbers have one. */
  Collection<List<Result>> byReason(Verdict verdict) {
    return having(verdict).stream()
        .collect(
            Collectors.groupingBy(
                result -> result.headline().replaceAll("\\d+", "#"),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  String totals() {
    return Arrays.stream(Verdict.values())
        .map(verdict -> having(verdict).size() + " " + Text.word(verdict))
        .collect(Collectors.joining(", "));
  }

  Path evidence(Result result) {
    return settings().reportsDirectory().resolve(EvidenceDirectory.nameOf(result.id()));
  }

  String replay(Result result) {
    String id = result.id();
    // An id with no transport would also select its namesakes that have one.
    boolean hasNamesakes = facts.ids().anyMatch(other -> other.startsWith(id + "@"));
    return settings().replay()
        + " "
        + ShellWords.quote("-Dcomms.scenarios=" + id + (hasNamesakes ? ",!" + id + "@*" : ""))
        + " -Dcomms.seed="
        + settings().seed();
  }
}
