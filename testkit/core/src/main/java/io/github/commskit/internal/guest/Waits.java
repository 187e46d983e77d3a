package io.github.commskit.internal.guest;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Named, bounded waits on the caller's thread. */
final class Waits {
  private Waits() {}

  /** Ends early with whatever the condition throws. */
  static void until(String what, Duration limit, Callable<Boolean> condition) throws IOException {
    try {
      Awaitility.await(what)
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(20))
          .atMost(limit)
          .until(condition);
    } catch (ConditionTimeoutException e) {
      throw new IOException("waited " + limit.toSeconds() + " s in vain for " + what, e);
    }
  }
}
