package io.github.commskit;

/**
 * Simulated ranks, which check in at a root and take its answer, and do nothing else. They come
 * from {@link Handshake#crowd}, and go to {@link Port#checkIn}.
 */
public final class Crowd {
  private final String wire;
  private final long cookie;
  private final int firstRank;
  private final int jobSize;

  Crowd(String wire, long cookie, int firstRank, int jobSize) {
    if (firstRank < 0 || firstRank >= jobSize) {
      throw new IllegalArgumentException("a job of " + jobSize + " has no rank " + firstRank);
    }
    this.wire = wire;
    this.cookie = cookie;
    this.firstRank = firstRank;
    this.jobSize = jobSize;
  }

  public String wire() {
    return wire;
  }

  public long cookie() {
    return cookie;
  }

  /** The ranks below this one are real. */
  public int firstRank() {
    return firstRank;
  }

  public int jobSize() {
    return jobSize;
  }
}
