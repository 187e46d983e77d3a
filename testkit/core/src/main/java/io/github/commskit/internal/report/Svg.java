package io.github.commskit.internal.report;

import java.util.Locale;

/** A drawing whose horizontal axis is a scenario's time. */
final class Svg {
  static final int LEFT = 64;
  static final int WIDTH = 860;
  static final int RIGHT = 90;
  static final int COLOURS = 6;

  private final StringBuilder text = new StringBuilder();
  private final double end;

  Svg(double endSeconds) {
    this.end = Math.max(endSeconds, 0.001);
  }

  double end() {
    return end;
  }

  double x(double seconds) {
    return LEFT + WIDTH * Math.min(1, seconds / end);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency on the annotation.
  void add(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values));
  }

  /** Draws the time axis at this height, and gives the whole. */
  String finish(int axis) {
    for (int quarter = 0; quarter <= 4; quarter++) {
      add(
          "<text x='%d' y='%d' text-anchor='middle'>%.2f s</text>",
          LEFT + WIDTH * quarter / 4, axis, end * quarter / 4);
    }
    return "<svg role='img' aria-label='Timeline' viewBox='0 0 "
        + (LEFT + WIDTH + RIGHT)
        + " "
        + (axis + 6)
        + "'>"
        + text
        + "</svg>";
  }
}
