package io.github.commskit.internal.settings;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * A part of a text that must not be printed.
 *
 * @param name that of the variable or option whose value it is, or empty
 */
record Span(int start, int end, String name) {
  int length() {
    return end - start;
  }

  String of(String text) {
    return text.substring(start, end);
  }

  Span shifted(int by) {
    return new Span(start + by, end + by, name);
  }

  /** In order, with those that overlap made one. */
  static List<Span> merged(List<Span> spans) {
    List<Span> merged = new ArrayList<>();
    for (Span next : spans.stream().sorted(Comparator.comparingInt(Span::start)).toList()) {
      int last = merged.size() - 1;
      if (last >= 0 && next.start < merged.get(last).end) {
        Span open = merged.get(last);
        merged.set(last, new Span(open.start, Math.max(open.end, next.end), open.name));
      } else {
        merged.add(next);
      }
    }
    return merged;
  }

  /** The spans must be in order and apart. */
  static String replace(String text, List<Span> spans, Function<Span, String> replacement) {
    return replace(text, spans, replacement, Function.identity());
  }

  static String replace(
      String text,
      List<Span> spans,
      Function<Span, String> replacement,
      Function<String, String> between) {
    StringBuilder replaced = new StringBuilder();
    int from = 0;
    for (Span span : spans) {
      replaced.append(between.apply(text.substring(from, span.start)));
      replaced.append(replacement.apply(span));
      from = span.end;
    }
    return replaced.append(between.apply(text.substring(from))).toString();
  }
}
