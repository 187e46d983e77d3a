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

  /** Waits until it listens on this TCP port. */
  Port awaitPort(int number, Duration limit);

  /** The TCP ports on which it listens now. */
  List<Port> listeners();

  /** For faults. Variables that are set there hold for all later starts on this rank's host. */
  RankProcess process();
}
