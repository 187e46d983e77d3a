package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.settings.IdPattern;
import io.github.commskit.internal.settings.KnownFailure;
import java.util.List;

/** Holds a run against {@code comms.knownFailures}. */
record KnownFailures(Report report) {
  /** A failed result is a known one if each of its failures is accepted. */
  Result apply(Result failed) {
    List<KnownFailure> listed =
        report.settings().knownFailures().stream()
            .filter(known -> covers(known.pattern(), failed.id()))
            .toList();
    if (listed.isEmpty()) {
      return failed;
    }
    if (!failed.failures().stream()
        .allMatch(failure -> listed.stream().anyMatch(known -> accepts(known, failure)))) {
      return failed.as(
          Verdict.FAILED,
          "known to fail only as " + Text.list(listed.stream().map(KnownFailure::only).toList()));
    }
    String reason =
        listed.stream()
            .filter(known -> accepts(known, failed.failures().get(0)))
            .findFirst()
            .orElseThrow()
            .reason();
    return failed.as(Verdict.KNOWN_FAILURE, reason.isEmpty() ? "" : "known: " + reason);
  }

  /** Whether entries accept it by its kinds or findings, and not merely by its id. */
  boolean namesEachFailureOf(Result failed) {
    return failed.failures().stream()
        .allMatch(
            failure ->
                report.settings().knownFailures().stream()
                    .anyMatch(
                        known ->
                            !known.only().isEmpty()
                                && covers(known.pattern(), failed.id())
                                && accepts(known, failure)));
  }

  private static boolean accepts(KnownFailure known, Failure failure) {
    return List.of("", Text.word(failure.kind()), failure.findingId()).contains(known.only());
  }

  /** To accept one scenario's failure is not to accept those of its namesakes on a transport. */
  private boolean covers(IdPattern pattern, String id) {
    return pattern.matches(id)
        && !(id.startsWith(pattern.glob() + "@")
            && report.facts().ids().anyMatch(pattern.glob()::equals));
  }

  /** The entries under which nothing failed. One whose scenarios did not run is not stale. */
  List<KnownFailure> stale() {
    return report.settings().knownFailures().stream().filter(this::isStale).toList();
  }

  private boolean isStale(KnownFailure known) {
    IdPattern pattern = known.pattern();
    if (report.settings().selection().shards() > 1
        && report.facts().unselected().stream().anyMatch(entry -> pattern.matches(entry.id()))) {
      return false; // Its failures may be in another shard.
    }
    boolean namesNothing =
        !report.facts().catalogue().isEmpty()
            && report.facts().ids().noneMatch(pattern.ofMethod()::matches);
    List<Result> covered =
        report.results().stream().filter(result -> covers(pattern, result.id())).toList();
    return covered.stream()
            .flatMap(result -> result.failures().stream())
            .noneMatch(failure -> accepts(known, failure))
        && (namesNothing
            || covered.stream().anyMatch(result -> result.verdict() == Verdict.PASSED));
  }
}
