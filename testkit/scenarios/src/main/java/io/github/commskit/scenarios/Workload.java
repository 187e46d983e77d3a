package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a fault is tried on: a whole job, or one connection of a transport. */
interface Workload {
  /** Joins, or connects and accepts. Gives the rest of a run, which moves data and releases all. */
  Runnable setUp();

  /**
   * A run in which any request may end with an error, but none may give wrong data. It releases all
   * that it made either way.
   *
   * @return whether every request worked
   */
  boolean attempt();

  /** An attempt that hands over a connect which is slow to fail, and does not wait for it. */
  default void attemptBriefly(Consumer<FailingConnect> whenSlow) {
    attempt();
  }

  /** An attempt in which this rank is a new, traced process, which may be slow to begin. */
  default void attemptWithNew(Rank rank) {
    attempt();
  }

  /**
   * A run in which one rank is always first, and has come to wait before its peer is asked.
   *
   * @param meanwhile gets that rank each time
   */
  void runWithWaits(Consumer<Rank> meanwhile);

  /** Does all that an attempt does, and fails on any error. */
  default void runClean() {
    setUp().run();
  }

  static void letWait(Job job, Call first, Consumer<Rank> meanwhile, Supplier<Call> peer) {
    job.settle();
    meanwhile.accept(first.rank());
    job.awaitAll(List.of(first, peer.get()));
  }
}
