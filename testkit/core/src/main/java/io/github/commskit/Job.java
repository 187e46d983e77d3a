package io.github.commskit;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/**
 * One scenario's ranks. Their processes start with the first request, so environments and networks
 * can be set before it. When the scenario ends they are killed and every fault is undone.
 *
 * <p>Every wait ends early, with a {@link StackFailure}, when a rank dies unasked. Use a job from
 * one thread.
 */
public interface Job {
  int size();

  Rank rank(int index);

  Ranks ranks();

  Ranks ranks(int... indexes);

  Stack stack();

  /** The limit of one step: {@code comms.timeout}, scaled up under emulation. */
  Duration timeout();

  /** Stretches a duration as the timeout is stretched under emulation. */
  Duration scaled(Duration duration);

  /** Seeded by {@code comms.seed} and the scenario's id. */
  Random random();

  /** Seeded bytes. */
  byte[] payload(int bytes);

  /** Waits until all have answered {@code ok}; fails at the first that does not. */
  void awaitAll(List<Call> calls);

  /** Waits up to the limit for a condition, and says whether it came to hold. */
  boolean happensWithin(String name, Duration limit, BooleanSupplier condition);

  /**
   * Waits until the ranks have done what they can with the requests so far: their threads sleep and
   * their descriptors stay as they are. Ranks that poll are given a bounded time.
   */
  void settle();

  /**
   * Runs a part of the scenario, and puts the circumstance, such as "with rank 2 held back", into
   * the message of any failure in it.
   */
  void during(String circumstance, Runnable part);

  /**
   * Like {@link #during}, for one step of a sweep. A failure in it does not end the scenario: it is
   * kept, all faults are undone, and all ranks are restarted. The scenario fails at its end, with
   * every step that failed.
   *
   * @return whether the step passed
   */
  default boolean step(String circumstance, Runnable part) {
    during(circumstance, part);
    return true;
  }

  /** Adds a line to the scenario's message in the reports, also if it passes. */
  default void note(String text) {}

  /**
   * Prepares a new run of {@code comms.program} or {@code comms.launcher}, and kills the last one.
   * Without either, the scenario is {@code unsupported}.
   *
   * @return one program for each rank, not yet started. With {@code comms.server} the first is the
   *     server, and with a launcher the launcher. Each other is what the launcher starts on one
   *     other host, for all ranks there, which is held back until its {@link Program#start}; it has
   *     exited when both it and the launcher have, with the launcher's status
   */
  default List<Program> programs() {
    throw new Unsupported("only the kit's own jobs can run programs");
  }

  /**
   * How long {@link #programs} take with no fault. The first scenario that asks runs them, and
   * fails if they do; the others are then {@code unsupported}.
   */
  default Duration cleanRunTime() {
    throw new Unsupported("only the kit's own jobs can run programs");
  }
}
