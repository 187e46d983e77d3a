package io.github.commskit.internal.report;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.outcome.Verdict;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The failures of one kind in one place of the code.
 *
 * @param first the failure that stands for all
 * @param results the scenarios that have it; those that are not known failures come first
 */
record Finding(String id, Failure first, List<Row> results) {
  /** All findings of a run: the worst kind first, and known ones last. */
  static List<Finding> all(Report report) {
    Map<String, Finding> findings = new LinkedHashMap<>();
    for (Row result :
        Stream.concat(
                report.having(Verdict.FAILED).stream(),
                report.having(Verdict.KNOWN_FAILURE, Verdict.ERROR).stream())
            .toList()) {
      for (Failure failure : result.failures()) {
        List<Row> results =
            findings.computeIfAbsent(
                    failure.findingId(), id -> new Finding(id, failure, new ArrayList<>()))
                .results;
        if (results.isEmpty() || !results.get(results.size() - 1).id().equals(result.id())) {
          results.add(result);
        }
      }
    }
    return findings.values().stream()
        .sorted(
            Comparator.comparing(Finding::isKnown)
                .thenComparing(Finding::kind, Failure.WORST_FIRST))
        .toList();
  }

  /** Those that some scenario fails on without that being known. */
  static List<Finding> open(Report report) {
    return all(report).stream().filter(finding -> !finding.isKnown()).toList();
  }

  /** Such as "3 findings, and 2 known ones". */
  static String count(Report report) {
    int open = open(report).size();
    int known = all(report).size() - open;
    return Text.count(open, "finding")
        + (known == 0 ? "" : ", and " + Text.count(known, "known one"));
  }

  FailureKind kind() {
    return first.kind();
  }

  boolean isKnown() {
    return results.get(0).verdict() != Verdict.FAILED;
  }

  /** The code at fault if that is known, else what happened. */
  String summary() {
    return first.place().code().isEmpty() ? Text.firstLine(first.message()) : code();
  }

  String code() {
    return results.get(0).safe().apply(first.place().code());
  }

  String scenarios() {
    return results.get(0).id()
        + (results.size() == 1 ? "" : " and " + (results.size() - 1) + " more");
  }

  String line() {
    return id + ": " + summary() + " [" + scenarios() + "]";
  }

  /** The innermost line of its code that lies below the root, with its path from there. */
  Optional<Place.SourceLine> sourceIn(Path root, Path base) {
    return first.place().sources().stream()
        .flatMap(
            source -> {
              try {
                Path file = base.resolve(source.file()).normalize();
                return file.startsWith(root) && Files.isRegularFile(file)
                    ? Stream.of(
                        new Place.SourceLine(root.relativize(file).toString(), source.line()))
                    : Stream.empty();
              } catch (InvalidPathException e) {
                return Stream.empty();
              }
            })
        .findFirst();
  }
}
