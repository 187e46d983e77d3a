package io.github.commskit.internal.settings;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The values of variables and properties that are named like a secret. Reports get published. */
public record Secrets(List<String> values) {
  public static final String MARK = "<secret>";

  private static final Pattern NAME =
      Pattern.compile(
          "pass(word|wd|phrase)|secret|token|credential|(api|[._-])key$", Pattern.CASE_INSENSITIVE);

  /** A shorter value, such as that of a switch, would be found in any text. */
  private static final int SHORTEST = 6;

  public static boolean isSecret(String name) {
    return NAME.matcher(name).find();
  }

  /** Logs are searched line by line, so each line of a value counts. */
  static Secrets among(List<Map<String, String>> groups) {
    return new Secrets(
        groups.stream()
            .flatMap(group -> group.entrySet().stream())
            .filter(entry -> isSecret(entry.getKey()))
            .flatMap(entry -> entry.getValue().lines())
            .filter(value -> value.length() >= SHORTEST)
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList());
  }

  public String hide(String text) {
    String hidden = text;
    for (String value : values) {
      hidden = hidden.replace(value, MARK);
    }
    return hidden;
  }

  @Override
  public String toString() {
    return MARK;
  }
}
