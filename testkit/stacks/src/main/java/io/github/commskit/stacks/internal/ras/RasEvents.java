package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.RasMessage;

/** What happens on the peer port's sockets. */
public interface RasEvents {
  /** A peer has connected and given the right hello. */
  void accepted(RasSocket socket);

  void received(RasSocket socket, RasMessage message);

  /** The socket has failed or its peer has closed it. It is still to be closed on this side. */
  void lost(RasSocket socket);
}
