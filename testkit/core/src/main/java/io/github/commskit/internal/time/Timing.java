package io.github.commskit.internal.time;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long things may take on one kind of node. Every limit that emulation stretches comes from
 * here.
 *
 * @param timeout {@code comms.timeout}
 * @param startTimeout {@code comms.startTimeout}
 * @param slowdown how many times longer things take than on the machine itself
 */
public record Timing(Duration timeout, Duration startTimeout, int slowdown) {
  private static final int EMULATION_SLOWDOWN = 4;
  private static final Duration LEAST_MARGIN = Duration.ofSeconds(2);
  private static final Duration SHORTEST_TIMER = Duration.ofSeconds(2);
  private static final int RANKS_PER_CORE = 8;

  public Timing(Duration timeout, Duration startTimeout) {
    this(timeout, startTimeout, 1);
  }

  public Timing emulated() {
    return slowedBy(EMULATION_SLOWDOWN);
  }

  /** The same limits, for a node with this slowdown. */
  public Timing slowedBy(int factor) {
    return new Timing(timeout, startTimeout, factor);
  }

  public Duration scaled(Duration duration) {
    return duration.multipliedBy(slowdown);
  }

  /** The limit of one step. */
  public Duration step() {
    return scaled(timeout);
  }

  /** How far past its timeout a stack that declares {@code deadline} may answer. */
  public Duration deadlineMargin() {
    return scaled(Collections.max(List.of(LEAST_MARGIN, timeout.dividedBy(2))));
  }

  /** The limit of a start. Those that start at once share the cores. */
  public Duration start(int atOnce) {
    int cores = Runtime.getRuntime().availableProcessors();
    return scaled(startTimeout).multipliedBy(1 + atOnce / (RANKS_PER_CORE * cores));
  }

  /** The delay at which a stack may give a peer up: half a step, or less for a timer like RAS's. */
  public Duration harmfulDelay() {
    return scaled(Collections.min(List.of(SHORTEST_TIMER, timeout.dividedBy(2))));
  }
}
