package io.github.commskit.internal.process;

import io.github.commskit.internal.time.KitClock;
import java.time.Duration;
import java.util.function.Consumer;

/** The time that one request or wait has taken by its {@link JobClock}. Thread-safe. */
public final class Stopwatch implements AutoCloseable {
  private final KitClock kit;
  private final Consumer<Stopwatch> onClose;
  private final long startNanos;
  private long stalledNanos;

  Stopwatch(KitClock kit, Consumer<Stopwatch> onClose) {
    this.kit = kit;
    this.onClose = onClose;
    this.startNanos = kit.nanos();
  }

  public synchronized Duration elapsed() {
    return Duration.ofNanos(kit.nanos() - startNanos - stalledNanos);
  }

  synchronized Duration stalled() {
    return Duration.ofNanos(stalledNanos);
  }

  /** A stall that ended at this time may have begun before the stopwatch did. */
  synchronized void leaveOut(long nanos, long endNanos) {
    stalledNanos += Math.max(0, Math.min(nanos, endNanos - startNanos));
  }

  /** Says that nothing waits on it any more. */
  @Override
  public void close() {
    onClose.accept(this);
  }
}
