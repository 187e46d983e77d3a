package io.github.commskit.internal.report;

/** Where lines for the user go. */
public interface Console {
  /** Maven's log levels. */
  enum Level {
    INFO,
    /** Like {@code INFO}, with no prefix after the first line, so that the rest can be copied. */
    BLOCK,
    /** What the goal was asked for, which shows also when Maven is told to be quiet. */
    OUTPUT,
    WARN,
    ERROR
  }

  /** The text may have several lines. */
  void print(Level level, String text);
}
