package io.github.commskit.internal.outcome;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Note;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the facts of a scenario mean. The verdict is that of the worst part, and no part is dropped.
 *
 * @param failures the worst first
 * @param inDoubt what looked like failures, and is among the errors until a run alone confirms it
 */
public record Outcome(
    List<Fact.Failed> failures,
    List<Fact.Trouble> errors,
    Optional<Fact.NotChecked> notChecked,
    List<Failure> inDoubt) {

  public Verdict verdict() {
    if (!failures.isEmpty()) {
      return Verdict.FAILED;
    } else if (!errors.isEmpty()) {
      return Verdict.ERROR;
    }
    return notChecked.map(stop -> stop.reason().verdict).orElse(Verdict.PASSED);
  }

  public boolean endedFor(Reason reason) {
    return notChecked.filter(stop -> stop.reason() == reason).isPresent();
  }

  /** Its parts, the worst first, and then the notes. */
  public String message(List<Note> notes) {
    String parts =
        Stream.of(
                failures.stream().map(failed -> failed.failure().message()),
                errors.stream().map(Fact.Trouble::message),
                notChecked.stream().map(Fact.NotChecked::message))
            .flatMap(some -> some)
            .distinct()
            .collect(Collectors.joining("\n"));
    List<String> lines = notes.stream().map(Note::toString).toList();
    return parts.isEmpty() ? String.join("\n", lines) : parts + Text.below(lines);
  }

  /** What was thrown at its worst part, if that is a failure or an error. */
  public Optional<Throwable> origin() {
    return Stream.concat(
            failures.stream().map(Fact.Failed::origin), errors.stream().map(Fact.Trouble::origin))
        .findFirst();
  }
}
