package io.github.commskit.internal.gate;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.outcome.Verdict;
import io.github.commskit.internal.settings.IdPattern;
import io.github.commskit.internal.settings.KnownFailure;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds results against {@code comms.knownFailures}.
 *
 * @param catalogue all ids for this stack
 */
record KnownFailures(List<KnownFailure> entries, List<CatalogueEntry> catalogue) {
  /** The entries that accept this failure of this scenario. */
  List<KnownFailure> accepting(String id, Failure failure) {
    List<KnownFailure> matching =
        entries.stream().filter(known -> covers(known, id) && names(known, failure)).toList();
    return matching.stream().anyMatch(KnownFailure::excludes) ? List.of() : matching;
  }

  /** The entries that accept some failures of this scenario, and not all. */
  List<KnownFailure> restricting(String id) {
    return entries.stream()
        .filter(known -> covers(known, id) && !known.excludes() && !known.only().isEmpty())
        .toList();
  }

  private static boolean names(KnownFailure known, Failure failure) {
    return known.only().isEmpty()
        || known.only().equals(Text.word(failure.kind()))
        || failure.hasId(known.only());
  }

  /** To accept one scenario's failure is not to accept those of its namesakes on a transport. */
  private boolean covers(KnownFailure known, String id) {
    String glob = known.pattern().glob();
    return known.pattern().matches(id)
        && (known.excludes() || !id.startsWith(glob + "@") || ids().noneMatch(glob::equals));
  }

  private Stream<String> ids() {
    return catalogue.stream().map(CatalogueEntry::id);
  }

  /** The entries under which nothing failed. One whose scenarios did not run is not stale. */
  List<KnownFailure> stale(List<Result> results) {
    return entries.stream().filter(known -> !known.excludes() && isStale(known, results)).toList();
  }

  private boolean isStale(KnownFailure known, List<Result> results) {
    IdPattern pattern = known.pattern();
    if (catalogue.stream()
        .anyMatch(
            entry ->
                entry.is(CatalogueEntry.Trait.IN_ANOTHER_SHARD) && pattern.matches(entry.id()))) {
      return false;
    }
    boolean namesNothing = !catalogue.isEmpty() && ids().noneMatch(pattern.ofMethod()::matches);
    List<Result> covered = results.stream().filter(result -> covers(known, result.id())).toList();
    return covered.stream()
            .flatMap(result -> result.failures().stream())
            .noneMatch(failure -> names(known, failure))
        && (namesNothing
            || covered.stream().anyMatch(result -> result.outcome().verdict() == Verdict.PASSED));
  }
}
