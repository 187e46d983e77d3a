package io.github.commskit.internal.plan;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One part of a verb's syntax.
 *
 * @param key the word before the value; for a value that has none, the name of its sort
 * @param value nothing for a word that stands alone
 */
public record Slot(String key, Optional<Value> value, boolean optional) {
  private static final Pattern PART =
      Pattern.compile("(\\[)?(?:([a-z][a-z0-9]*)(?: ([A-Z]+))?|([A-Z]+))");

  /** Reads a usage such as {@code [NAME] to RANK [flush]}. */
  static List<Slot> allIn(String usage) {
    return PART.matcher(usage)
        .results()
        .map(
            part ->
                new Slot(
                    Objects.requireNonNullElse(part.group(2), part.group(4)),
                    Optional.ofNullable(part.group(2) == null ? part.group(4) : part.group(3))
                        .map(Value::valueOf),
                    part.group(1) != null))
        .toList();
  }

  boolean hasKeyword() {
    return Character.isLowerCase(key.charAt(0));
  }
}
