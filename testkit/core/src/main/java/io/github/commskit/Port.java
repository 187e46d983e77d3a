package io.github.commskit;

import java.net.InetSocketAddress;
import java.util.Optional;

/** A listening TCP socket that a rank owns. The kit dials nothing else. */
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

  boolean isOpen();

  /** How many connections wait to be accepted; 0 once the port is closed. */
  int waiting();
}
