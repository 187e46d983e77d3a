package io.github.commskit.stacks.internal.net;

import java.io.IOException;

/**
 * One way through a {@link HandshakeListener}: the fixed bytes with which a peer opens, and who
 * gets it then.
 */
public abstract class HandshakeRoute {
  final byte[] opening;
  final int bodyBytes;

  /** The handshake is the opening, followed by so many bytes of any value. */
  protected HandshakeRoute(byte[] opening, int bodyBytes) {
    this.opening = opening;
    this.bodyBytes = bodyBytes;
  }

  /** Takes over the link, unless this throws: then the listener closes it and logs the reason. */
  protected abstract void enter(Link link, byte[] body) throws IOException;
}
