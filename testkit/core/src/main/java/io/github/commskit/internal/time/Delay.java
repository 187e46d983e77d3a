package io.github.commskit.internal.time;

import java.time.Duration;

/**
 * The time before a failure in which the job had work and could not run.
 *
 * @param longest the longest part of it without a break
 * @param longestOutsideALoop the same, without the parts inside a loop that still goes on
 * @param harmful from this much on, a timer of the stack's may have run out
 */
public record Delay(
    Duration total, Duration longest, Duration longestOutsideALoop, Duration harmful) {
  public static final Delay NONE =
      new Delay(Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ofSeconds(1));

  public Delay harmfulInAll() {
    return new Delay(total.plus(harmful), longest, longestOutsideALoop, harmful);
  }
}
