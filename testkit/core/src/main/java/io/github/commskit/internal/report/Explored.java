package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import java.time.Duration;
import java.util.Locale;

/** How far an exploration has got. The time is that of searching, without shrinking. */
public record Explored(long plans, Duration searched) {
  public String words() {
    return String.format(
        Locale.ROOT,
        "%s in %d s, %.1f a second",
        Text.count(plans, "plan"),
        searched.toSeconds(),
        plans * 1000.0 / Math.max(1, searched.toMillis()));
  }
}
