package io.github.commskit;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * A listening TCP socket that a rank owns, or a listener of RDMA CM. The kit dials nothing else.
 */
public interface Port {
  Rank rank();

  int number();

  /** Where the port is reached. */
  InetSocketAddress address();

  /** The process that listens, as it knows itself. */
  int processId();

  /** Connects, from inside the rank's network namespace if the port is on loopback. */
  Conversation connect();

  /** Sends a stray, which has connected and written when this returns. */
  StrayVisit visit(Stray stray);

  /** Like {@link #visit}, but gives nothing if the rank has closed the port in the meantime. */
  Optional<StrayVisit> tryVisit(Stray stray);

  /**
   * Has the crowd check in at this root, and fails the scenario unless each of its ranks is told
   * the right successor in time.
   *
   * @return the time from the first check-in to the last answer
   */
  Duration checkIn(Crowd crowd);

  boolean isOpen();

  /** How many connections wait to be accepted; 0 once the port is closed. */
  int waiting();
}
