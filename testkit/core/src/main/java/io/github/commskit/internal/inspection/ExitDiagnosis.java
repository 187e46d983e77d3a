package io.github.commskit.internal.inspection;

import io.github.commskit.internal.diagnosis.Diagnosis;
import io.github.commskit.internal.diagnosis.NativeStack;
import io.github.commskit.internal.diagnosis.ThreadStack;
import io.github.commskit.internal.evidence.Place;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells one exit from another, since most programs end with the same status for any cause. */
final class ExitDiagnosis {
  private static final int KEY_DEPTH = 4;

  private ExitDiagnosis() {}

  /**
   * Goes by the code that called {@code exit}, and by the last words.
   *
   * @param status the place that the status and the open request give
   */
  static Diagnosis of(Place status, Optional<ThreadStack> exiting, List<String> lastLines) {
    String words = lastLines.isEmpty() ? "" : withoutValues(lastLines.get(lastLines.size() - 1));
    Optional<NativeStack> stack =
        exiting.map(ThreadStack::stack).filter(frames -> !frames.own().isEmpty());
    Place code =
        stack
            .map(frames -> frames.place(frames.key(KEY_DEPTH), "exits in"))
            .orElse(Place.withoutCode(""));
    return new Diagnosis(
        stack.map(frames -> "in " + frames.brief()).stream().toList(),
        Optional.of(
            new Place(
                status.key(),
                code.code(),
                code.sources(),
                code.key() + code.detail() + " " + words)));
  }

  /** Numbers, addresses and paths differ from run to run, and so may the names of hosts. */
  private static String withoutValues(String line) {
    return Stream.of(line.split("\\s+", -1))
        .filter(
            word -> word.chars().noneMatch(letter -> Character.isDigit(letter) || letter == '/'))
        .collect(Collectors.joining(" "));
  }
}
