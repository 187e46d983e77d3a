package io.github.commskit.internal.settings;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the command that repeats a run, on one line and with no secret in it. */
final class ReplayLine {
  private ReplayLine() {}

  /** A secret variable is taken from the shell in which the line is pasted. */
  static String of(Map<String, String> variables, List<String> words, Secrets secrets) {
    Stream<String> assignments =
        variables.entrySet().stream()
            .map(
                variable ->
                    variable.getKey()
                        + "="
                        + (Secrets.isSecret(variable.getKey())
                            ? "\"${" + variable.getKey() + ":-" + Secrets.MARK + "}\""
                            : ShellWords.quoteOnOneLine(secrets.hide(variable.getValue()))));
    return Stream.concat(
            assignments,
            words.stream().map(word -> ShellWords.quoteOnOneLine(hidden(word, secrets))))
        .collect(Collectors.joining(" "));
  }

  private static String hidden(String word, Secrets secrets) {
    String name = word.split("=", 2)[0];
    return word.startsWith("-D") && Secrets.isSecret(name)
        ? name + "=" + Secrets.MARK
        : secrets.hide(word);
  }
}
