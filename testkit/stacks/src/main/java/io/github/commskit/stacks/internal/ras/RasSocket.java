package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.RasMessage;

/** One connection between two RAS peers. Neither call ever calls back. */
public interface RasSocket {
  void send(RasMessage message);

  /** Closes the socket; nothing more is reported about it. */
  void close();
}
