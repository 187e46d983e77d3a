package io.github.commskit.internal.guest;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.time.Polling;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Named, bounded waits on the caller's thread. */
final class Waits {
  private Waits() {}

  /** Ends early with whatever the condition throws. */
  static void until(String what, Duration limit, Callable<Boolean> condition) throws IOException {
    if (!Polling.holdsWithin(what, limit, condition)) {
      throw new IOException("timed out after " + Text.seconds(limit) + ", waiting for " + what);
    }
  }
}
