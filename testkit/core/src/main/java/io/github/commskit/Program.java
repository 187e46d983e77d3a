package io.github.commskit;

import java.time.Duration;
import java.util.List;

/**
 * A command on a rank's host that speaks no protocol, with all its descendants. Its input is empty,
 * and its output goes to the rank's log. It is killed when the scenario ends.
 *
 * <p>An exit with another status than 0 fails the scenario, and ends any wait, unless the program
 * {@link #mayFail} or the scenario has killed it.
 */
public interface Program {
  Rank rank();

  /** Lets it end with any status. A memory fault, such as SIGSEGV, still fails the scenario. */
  Program mayFail();

  /** Makes any exit a failure, also one with status 0, or ends that demand. */
  default Program mustStay(boolean must) {
    throw new UnsupportedOperationException("only the kit's own programs can be watched");
  }

  /**
   * Sends SIGTERM unless it has exited. The scenario fails unless it then ends in time, by that
   * signal or as it may otherwise.
   */
  default void stop(Duration limit) {
    throw new UnsupportedOperationException("only the kit's own programs can be stopped");
  }

  /** Lets it run. Faults that {@link #process} has set before are in force from its first call. */
  Program start();

  boolean hasExited();

  /**
   * Waits for its exit, and fails the scenario if that does not come in time.
   *
   * @return the status as a shell gives it: 128 and the number for a signal
   */
  int awaitExit(Duration limit);

  /**
   * Waits for a line of its output in which the regular expression is found, and gives the first.
   */
  String awaitLine(String regex, Duration limit);

  /** Waits until it listens on this port, of TCP or of RDMA CM. */
  Port awaitPort(int number, Duration limit);

  /** The TCP ports on which it listens now. */
  List<Port> listeners();

  /** For faults. Variables that are set there hold for all later starts on this rank's host. */
  RankProcess process();
}
