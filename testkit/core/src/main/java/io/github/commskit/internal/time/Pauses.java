package io.github.commskit.internal.time;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** The times in which something stood still. Thread-safe. */
public final class Pauses {
  private static final int MOST_KEPT = 1000;

  private record Pause(long endNanos, long nanos) {}

  private final Deque<Pause> pauses = new ArrayDeque<>();

  public synchronized void add(long endNanos, long nanos) {
    pauses.addLast(new Pause(endNanos, nanos));
    if (pauses.size() > MOST_KEPT) {
      pauses.removeFirst();
    }
  }

  /** Only one long pause can run a stack's timer out; many short ones show a busy machine. */
  public synchronized Duration longestSince(long nanos) {
    return Duration.ofNanos(
        pauses.stream()
            .filter(pause -> pause.endNanos - nanos > 0)
            .mapToLong(Pause::nanos)
            .max()
            .orElse(0));
  }
}
