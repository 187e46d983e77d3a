package io.github.commskit.stacks.internal.ras;

/** NCCL's RAS timers, in nanoseconds. All are multiples of one that is a second by default. */
record RasTimers(long unit) {
  private static final long SECOND = 1_000_000_000;

  /**
   * Reads {@code NCCL_RAS_TIMEOUT_FACTOR}. As in NCCL 2.32, anything but a positive number is 1.
   */
  static RasTimers scaledBy(String factor) {
    double value = seconds(factor);
    return new RasTimers(value > 0 ? Math.max(1, Math.round(value * SECOND)) : SECOND);
  }

  /** Returns -1 unless the text is a number from 0 to a million. */
  static double seconds(String text) {
    try {
      double value = Double.parseDouble(text);
      return value >= 0 && value <= 1e6 ? value : -1;
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  long keepAlive() {
    return unit;
  }

  long connectRetry() {
    return unit;
  }

  /** After this a peer is late, and the one behind it is tried. */
  long late() {
    return 5 * unit;
  }

  /** After this a silent or half-open socket is dropped. */
  long stuck() {
    return 20 * unit;
  }

  long dead() {
    return 60 * unit;
  }

  long idle() {
    return 60 * unit;
  }

  /** A query's wait for a late neighbour. One that is not late gets the same again. */
  long leg() {
    return 5 * unit;
  }

  /** How often the others are looked at. */
  long tick() {
    return Math.max(unit / 4, 1_000_000);
  }
}
