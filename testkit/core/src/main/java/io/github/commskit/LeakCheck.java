package io.github.commskit;

/**
 * Counts what ranks hold, from outside: descriptors, threads, child processes, shared mappings,
 * files in {@code /dev/shm}, RDMA objects, and a simulated GPU's memory, streams and events. Each
 * process is compared, by identity, with itself before the episode. Immutable.
 *
 * <p>One network socket or RDMA object that stays is a leak. Runtimes and libraries also start a
 * thread or open a file once, on first need, and keep it; so anything else is a leak only if three
 * runs of the episode each leave more. An episode runs from two to six times, and must therefore be
 * repeatable. Nothing may appear in the second after the last run. The ranks are counted once more
 * before the next check and at the scenario's end, unless they have met another fault or a new kind
 * of request by then.
 *
 * <p>Process ranks share {@code /dev/shm} with the whole machine, so their files there are not
 * counted. Where ranks share a host, its files are counted only if all of those ranks are.
 */
public interface LeakCheck {
  /** Runs first, uncounted. It should do all that the episode does, without the fault. */
  LeakCheck warmUp(Runnable cleanRun);

  /** A run with no fault; as much as it leaves is not held against the episode. */
  LeakCheck control(Runnable cleanRun);

  /** Runs ahead of each episode. What it opens may stay, such as a root that is still waiting. */
  LeakCheck preparing(Runnable preparation);

  /**
   * Runs the episode, waits for the counts to settle, and fails with a list of what is left.
   *
   * @param what completes "rank 1 kept 20 sockets after ...", such as "20 failed accepts"
   */
  void assertNoneAfter(String what, Runnable episode);
}
