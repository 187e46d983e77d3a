package io.github.commskit.wire.protocol;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** A cursor over the space-separated words of a line. */
final class Words {
  static final int EXCERPT_BYTES = 256;

  private final byte[] line;
  private final int limit;
  private int start;
  private int end;

  Words(byte[] line, int from) {
    int trimmed = line.length;
    while (trimmed > from && line[trimmed - 1] >= 0 && line[trimmed - 1] <= ' ') {
      trimmed--;
    }
    this.line = line;
    this.limit = trimmed;
    this.end = from;
  }

  /** Moves to the next word; false if there is none. */
  boolean next() {
    int at = end;
    while (at < limit && line[at] == ' ') {
      at++;
    }
    start = at;
    while (at < limit && line[at] != ' ') {
      at++;
    }
    end = at;
    return end > start;
  }

  /** The next word, cut short if it is too long to be a number, a verb or a status. */
  String nextWord(String what) {
    if (!next()) {
      throw new MalformedLineException("the line ends before its " + what);
    }
    return excerpt(line, start, end);
  }

  long nextNumber() {
    String word = nextWord("number");
    try {
      long number = Long.parseLong(word);
      if (number >= 0) {
        return number;
      }
    } catch (NumberFormatException e) {
      throw new MalformedLineException("`" + word + "` stands where the request's number belongs");
    }
    throw new MalformedLineException("the request's number is negative: " + word);
  }

  String remainingText() {
    next();
    return new String(line, start, limit - start, StandardCharsets.UTF_8);
  }

  Fields remainingFields() {
    Map<String, Value> values = new LinkedHashMap<>();
    while (next()) {
      int equals = start;
      while (equals < end && line[equals] != '=') {
        equals++;
      }
      if (equals == start || equals == end) {
        throw new MalformedLineException(
            "`" + excerpt(line, start, end) + "` is not key=value; a value cannot hold spaces");
      }
      String key = excerpt(line, start, equals);
      if (values.put(key, Value.ofText(line, equals + 1, end)) != null) {
        throw new MalformedLineException("`" + key + "=` comes twice");
      }
    }
    return new Fields(values);
  }

  static String excerpt(byte[] line, int from, int to) {
    String text =
        new String(line, from, Math.min(to - from, EXCERPT_BYTES), StandardCharsets.UTF_8);
    return to - from > EXCERPT_BYTES ? text + "...(" + (to - from) + " characters)" : text;
  }
}
