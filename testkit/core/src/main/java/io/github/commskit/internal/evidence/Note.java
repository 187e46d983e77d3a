package io.github.commskit.internal.evidence;

/**
 * A line for a scenario's message, whatever its verdict.
 *
 * @param warning whether it tells of something that the kit could not check or keep
 */
public record Note(String text, boolean warning) {
  @Override
  public String toString() {
    return (warning ? "warning: " : "") + text;
  }
}
