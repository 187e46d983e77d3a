package io.github.commskit.internal;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Wording that messages share. */
public final class Text {
  private Text() {}

  public static String seconds(Duration duration) {
    long tenths = Math.round(duration.toMillis() / 100.0);
    return (tenths % 10 == 0 ? String.valueOf(tenths / 10) : tenths / 10 + "." + tenths % 10)
        + " s";
  }

  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : noun.endsWith("s") ? "es" : "s");
  }

  /** Puts each line below what came before, indented. */
  public static String below(List<String> lines) {
    return lines.stream()
        .flatMap(String::lines)
        .map(line -> "\n  " + line)
        .collect(Collectors.joining());
  }

  public static String nearest(String typed, Collection<String> valid) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return Collections.min(valid, Comparator.comparing(name -> distance.apply(typed, name)));
  }

  /** The lower-case, hyphenated form in which constants appear in ids, settings and reports. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Makes what a rank printed safe for terminals and XML: control characters become escapes. */
  public static String printable(String text) {
    StringBuilder safe = new StringBuilder();
    text.codePoints()
        .forEach(
            point -> {
              int type = Character.getType(point);
              boolean unsafe =
                  type == Character.CONTROL
                      || type == Character.SURROGATE
                      || point == 0xfffe
                      || point == 0xffff;
              if (unsafe && point != '\n' && point != '\t') {
                safe.append(String.format("\\x%02x", point));
              } else {
                safe.appendCodePoint(point);
              }
            });
    // GitHub's runner takes this for a command anywhere in a line.
    return safe.toString().replace("##[", "##\\x5b");
  }
}
