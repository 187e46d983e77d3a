package io.github.commskit.internal;

import io.github.commskit.ProtocolBreach;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.JaccardDistance;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.opentest4j.TestAbortedException;

/** Wording that messages share. */
public final class Text {
  private Text() {}

  public static String seconds(Duration duration) {
    long tenths = Math.round(duration.toMillis() / 100.0);
    return (tenths % 10 == 0 ? String.valueOf(tenths / 10) : tenths / 10 + "." + tenths % 10)
        + " s";
  }

  /** Such as "512 MiB" or "1.5 GiB". */
  public static String bytes(long count) {
    int power = Math.min(3, (63 - Long.numberOfLeadingZeros(Math.max(1, count))) / 10);
    long tenths = Math.round(10.0 * count / (1L << (10 * power)));
    return tenths / 10
        + (tenths % 10 == 0 ? " " : "." + tenths % 10 + " ")
        + List.of("bytes", "KiB", "MiB", "GiB").get(power);
  }

  public static String shortened(String text, int most) {
    return text.length() <= most ? text : text.substring(0, Math.max(0, most - 1)) + "…";
  }

  /** The kit's own messages stand alone; any other exception needs its type to be understood. */
  public static String messageOf(Throwable thrown) {
    boolean standsAlone =
        thrown.getMessage() != null
            && (thrown instanceof KitException
                || thrown instanceof ProtocolBreach
                || thrown instanceof AssertionError
                || thrown instanceof TestAbortedException);
    return (standsAlone ? String.valueOf(thrown.getMessage()) : thrown.toString()).strip();
  }

  public static String firstLine(String text) {
    return text.lines().findFirst().orElse("");
  }

  /** With a {@code #} for each run of words with digits, such as ranks, times or addresses. */
  public static String withoutNumbers(String text) {
    return text.replaceAll("(?:\\S*\\d\\S*\\s*)++", "# ");
  }

  /** How messages name a rank. */
  public static String rank(int index) {
    return "rank " + index;
  }

  /** Such as "rank 1" or "ranks 0, 2 and 3". */
  public static String ranks(List<Integer> indexes) {
    List<String> numbers = indexes.stream().map(String::valueOf).toList();
    return (indexes.size() == 1 ? "rank " : "ranks ") + list(numbers);
  }

  /** Such as "a, b and c". */
  public static String list(List<String> items) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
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

  /** The first items, and then how many more there are, such as "and 3 more" and {@code where}. */
  public static List<String> atMost(int most, List<String> items, String where) {
    return items.size() <= most + 1
        ? items
        : Stream.concat(
                items.stream().limit(most),
                Stream.of("and " + (items.size() - most) + " more" + where))
            .toList();
  }

  public static String nearest(String typed, Collection<String> valid) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return Collections.min(
        valid,
        Comparator.comparing((String name) -> distance.apply(typed, name))
            // Two letters that are swapped count as two slips.
            .thenComparing(name -> new JaccardDistance().apply(typed, name)));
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
