package io.github.commskit.internal.settings;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One secret, as programs print it: plain, or with any of its signs escaped for JSON, C, Python, a
 * URL, XML or a shell. No two programs agree on which signs they escape.
 */
final class Spellings {
  /** Of a secret that is cut short, a shorter start could be any word. */
  private static final int SHORTEST_START = 8;

  private static final int SHORTEST_START_BEFORE_DOTS = 4;
  private static final Map<Integer, List<String>> NAMED =
      Map.of(
          (int) ' ', List.of("+"),
          (int) '\t', List.of("\\t"),
          (int) '&', List.of("&amp;"),
          (int) '<', List.of("&lt;"),
          (int) '>', List.of("&gt;"),
          (int) '"', List.of("&quot;"),
          (int) '\'', List.of("&apos;", "'\\''", "'\"'\"'"));

  /** For each character, the ways to write it. */
  private final List<List<String>> characters;

  /** One of these starts every spelling. */
  private final List<String> starts;

  Spellings(String secret) {
    this.characters = secret.codePoints().mapToObj(Spellings::waysToWrite).toList();
    String letters = secret.replaceFirst("(?s)^(\\p{Alnum}{0,4}).*", "$1");
    this.starts = letters.isEmpty() ? characters.get(0) : List.of(letters);
  }

  private static List<String> waysToWrite(int point) {
    String plain = Character.toString(point);
    if (point < 128 && Character.isLetterOrDigit(point)) {
      return List.of(plain);
    }
    byte[] bytes = plain.getBytes(StandardCharsets.UTF_8);
    Stream<String> escapes =
        Stream.of(HexFormat.of(), HexFormat.of().withUpperCase())
            .flatMap(
                hex ->
                    Stream.of(
                        hex.withPrefix("%").formatHex(bytes),
                        hex.withPrefix("\\x").formatHex(bytes),
                        plain
                            .chars()
                            .mapToObj(unit -> "\\u" + hex.toHexDigits((char) unit))
                            .collect(Collectors.joining())));
    return Stream.of(
            Stream.of(
                plain,
                new String(bytes, StandardCharsets.ISO_8859_1),
                "\\" + plain,
                // Escaped twice, as in JSON inside JSON.
                "\\\\\\" + plain,
                "&#" + point + ";",
                String.format(Locale.ROOT, "&#x%x;", point)),
            escapes,
            NAMED.getOrDefault(point, List.of()).stream())
        .flatMap(ways -> ways)
        .distinct()
        .toList();
  }

  void findIn(String text, boolean cutOnes, List<Span> found) {
    for (String start : starts) {
      for (int at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
        int end = endOf(text, at, cutOnes);
        if (end > at) {
          found.add(new Span(at, end, ""));
        }
      }
    }
  }

  /** Where the spelling that starts here ends; at its start, if there is none. */
  private int endOf(String text, int start, boolean cutOnes) {
    NavigableSet<Integer> ends = new TreeSet<>(List.of(start));
    for (int count = 0; count < characters.size(); count++) {
      NavigableSet<Integer> further = new TreeSet<>();
      for (int end : ends) {
        for (String way : characters.get(count)) {
          if (text.startsWith(way, end)) {
            further.add(end + way.length());
          }
        }
      }
      if (further.isEmpty()) {
        return cutOnes && isCut(text, ends.last(), count) ? ends.last() : start;
      }
      ends = further;
    }
    return ends.last();
  }

  private static boolean isCut(String text, int at, int count) {
    return (text.startsWith("...", at) || text.startsWith("…", at))
        ? count >= SHORTEST_START_BEFORE_DOTS
        : count >= SHORTEST_START && (at == text.length() || "\r\n".indexOf(text.charAt(at)) >= 0);
  }
}
