package io.github.commskit.internal.time;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Named, bounded waits for the kit's own parts, on the caller's thread. */
public final class Polling {
  private static final Duration INTERVAL = Duration.ofMillis(20);

  private Polling() {}

  /** Says whether the condition came to hold. Ends early with whatever the condition throws. */
  public static boolean holdsWithin(String name, Duration limit, Callable<Boolean> condition) {
    try {
      Awaitility.await(name)
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(INTERVAL)
          .atMost(limit.plus(INTERVAL))
          .until(condition);
      return true;
    } catch (ConditionTimeoutException e) {
      return false;
    }
  }
}
