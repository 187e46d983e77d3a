package io.github.commskit.internal.inspection;

import io.github.commskit.internal.diagnosis.Diagnosis;
import io.github.commskit.internal.diagnosis.NativeStack;
import io.github.commskit.internal.diagnosis.ThreadStack;
import io.github.commskit.internal.evidence.Place;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells one exit from another, since most programs end with the same status for any cause. */
final class ExitDiagnosis {
  private static final int KEY_DEPTH = 4;

  /** Which of the two a rank gets from a peer that has gone is a matter of timing. */
  private static final Pattern PEER_GONE = Pattern.compile("Broken pipe|Connection reset by peer");

  private ExitDiagnosis() {}

  /**
   * Goes by the code that called {@code exit}, or else by the last words, or else by the scenario.
   *
   * @param status the place that the status and the open request give
   */
  static Diagnosis of(
      Place status, Optional<ThreadStack> exiting, List<String> lastLines, String scenario) {
    Optional<NativeStack> stack =
        exiting.map(ThreadStack::stack).filter(frames -> !frames.own().isEmpty());
    if (stack.isEmpty()) {
      String words = lastWords(lastLines);
      // The strays of one family share a finding.
      return new Diagnosis(
          List.of(),
          Optional.empty(),
          words.isBlank()
              ? " in " + scenario.replaceFirst("^([^.]*\\.[^.@]*).*", "$1")
              : " " + words);
    }
    Place code = stack.get().place(stack.get().key(KEY_DEPTH), "exits in");
    return new Diagnosis(
        List.of("in " + stack.get().brief()),
        Optional.of(
            new Place(status.key(), code.code(), code.sources(), code.key() + code.detail())));
  }

  /** The last line, or a Python traceback from its innermost frame on, without what may vary. */
  private static String lastWords(List<String> lines) {
    int from =
        IntStream.range(0, lines.size())
            .filter(index -> lines.get(index).startsWith("  File \""))
            .max()
            .orElse(Math.max(0, lines.size() - 1));
    return lines.stream()
        .skip(from)
        .flatMap(line -> Stream.of(PEER_GONE.matcher(line).replaceAll("").split("\\s+", -1)))
        .filter(
            word -> word.chars().noneMatch(letter -> Character.isDigit(letter) || letter == '/'))
        .filter(word -> word.chars().anyMatch(Character::isLetter))
        .collect(Collectors.joining(" "));
  }
}
