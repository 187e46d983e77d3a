package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.IdPattern;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.Settings.KnownFailure;
import io.github.commskit.internal.settings.ShellWords;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A run so far.
 *
 * @param planned the ids that are to run
 * @param unselected the other ids of the catalogue
 * @param error what broke the run as a whole, if anything did
 */
public record Report(
    Settings settings,
    String runtime,
    Optional<HelloReply> stack,
    List<String> planned,
    List<String> unselected,
    List<Result> results,
    Optional<String> error) {
  /** What the run means for the build. Only {@code FAILED} can be tolerated. */
  public enum Outcome {
    PASSED,
    FAILED,
    INCOMPLETE,
    ERROR
  }

  /** The outcome, with the sentence that Maven ends on. */
  public record Conclusion(Outcome outcome, String sentence) {}

  public static Report empty(Settings settings) {
    return new Report(
        settings,
        Text.word(settings.runtime()),
        Optional.empty(),
        List.of(),
        List.of(),
        List.of(),
        Optional.empty());
  }

  /** Adds a result, as a known failure if it is listed. */
  public Report with(Result result) {
    Optional<KnownFailure> listed =
        settings.knownFailures().stream()
            .filter(
                known -> result.verdict() == Verdict.FAILED && covers(known.pattern(), result.id()))
            .findFirst();
    List<Result> more = new ArrayList<>(results);
    more.add(listed.map(known -> result.known(known.reason())).orElse(result));
    return new Report(settings, runtime, stack, planned, unselected, List.copyOf(more), error);
  }

  /** To accept one scenario's failure is not to accept those of its namesakes on a transport. */
  private boolean covers(IdPattern pattern, String id) {
    return pattern.matches(id)
        && !(id.startsWith(pattern.glob() + "@") && catalogue().anyMatch(pattern.glob()::equals));
  }

  public Report brokenBy(String cause) {
    return new Report(
        settings, runtime, stack, planned, unselected, results, error.or(() -> Optional.of(cause)));
  }

  List<Result> having(Verdict verdict) {
    return results.stream().filter(result -> result.verdict() == verdict).toList();
  }

  /** The results with these verdicts, by cause: messages that differ only in numbers have one. */
  Collection<List<Result>> causes(Verdict... verdicts) {
    return results.stream()
        .filter(result -> List.of(verdicts).contains(result.verdict()))
        .collect(
            Collectors.groupingBy(
                result -> result.headline().replaceAll("\\d+", "#"),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  String title() {
    return stack
        .map(greeting -> (greeting.name() + " " + greeting.version()).strip())
        .orElse("The stack did not start");
  }

  String circumstances() {
    return (Text.count(settings.ranks(), "rank")
            + ", runtime "
            + runtime
            + ", seed "
            + settings.seed()
            + ". "
            + stack.map(HelloReply::remark).orElse(""))
        .strip();
  }

  String totals() {
    return Arrays.stream(Verdict.values())
        .map(verdict -> having(verdict).size() + " " + Text.word(verdict))
        .collect(Collectors.joining(", "));
  }

  Path evidence(Result result) {
    return settings.reportsDirectory().resolve(Evidence.directoryName(result.id()));
  }

  String replay(Result result) {
    String id = result.id().replaceFirst("\\[\\d+]$", "");
    // An id with no transport would also select its namesakes that have one.
    boolean hasNamesakes = catalogue().anyMatch(other -> other.startsWith(id + "@"));
    return settings.replay()
        + " "
        + ShellWords.quote("-Dcomms.scenarios=" + id + (hasNamesakes ? ",!" + id + "@*" : ""))
        + " -Dcomms.seed="
        + settings.seed();
  }

  /** Listed globs under which nothing failed. One whose scenarios did not run is left in peace. */
  List<String> staleKnownFailures() {
    return settings.knownFailures().stream()
        .map(KnownFailure::pattern)
        .filter(this::isStale)
        .map(IdPattern::glob)
        .toList();
  }

  Stream<String> catalogue() {
    return Stream.concat(planned.stream(), unselected.stream());
  }

  private boolean isStale(IdPattern pattern) {
    if (settings.selection().shards() > 1 && unselected.stream().anyMatch(pattern::matches)) {
      return false; // Its failures may be in another shard.
    }
    boolean namesNothing = !planned.isEmpty() && catalogue().noneMatch(pattern::matches);
    List<Verdict> verdicts =
        results.stream()
            .filter(result -> covers(pattern, result.id()))
            .map(Result::verdict)
            .toList();
    return !verdicts.contains(Verdict.KNOWN_FAILURE)
        && (verdicts.contains(Verdict.PASSED) || namesNothing);
  }

  public Conclusion conclusion() {
    if (error.isPresent()) {
      return new Conclusion(Outcome.ERROR, error.get());
    } else if (!having(Verdict.ERROR).isEmpty()) {
      return about(Outcome.ERROR, Verdict.ERROR, "ended with an error");
    } else if (settings.strict() && !having(Verdict.SKIPPED).isEmpty()) {
      return about(
          Outcome.INCOMPLETE, Verdict.SKIPPED, "had to be skipped, which comms.strict forbids");
    } else if (!having(Verdict.FAILED).isEmpty()) {
      return about(Outcome.FAILED, Verdict.FAILED, "failed");
    } else if (aboutTheStack().stream().noneMatch(result -> result.verdict().isResult())) {
      return new Conclusion(
          Outcome.INCOMPLETE,
          "no check ran to a result: every selected scenario about the stack was unsupported or"
              + " skipped"
              + aboutTheStack().stream()
                  .findFirst()
                  .map(first -> "; " + first.id() + ": " + first.headline())
                  .orElse(""));
    }
    return new Conclusion(Outcome.PASSED, "");
  }

  /** The protocol's checks pass on an adapter that offers nothing, so they count only if alone. */
  private List<Result> aboutTheStack() {
    List<Result> others =
        results.stream().filter(result -> !result.id().startsWith("protocol.")).toList();
    return others.isEmpty() ? results : others;
  }

  private Conclusion about(Outcome outcome, Verdict verdict, String what) {
    List<Result> those = having(verdict);
    Result first = those.get(0);
    return new Conclusion(
        outcome,
        Text.count(those.size(), "scenario")
            + " "
            + what
            + (those.size() == 1 ? ": " : "; the first is ")
            + first.id()
            + ": "
            + first.headline());
  }
}
