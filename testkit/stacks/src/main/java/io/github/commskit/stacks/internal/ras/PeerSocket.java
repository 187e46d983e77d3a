package io.github.commskit.stacks.internal.ras;

import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.Link;
import io.github.commskit.wire.ras.RasCodec;
import io.github.commskit.wire.ras.RasMessage;
import java.io.IOException;

/** A RAS connection on a real socket. */
final class PeerSocket implements RasSocket, Runnable {
  // A stranger must not be able to make this process allocate much.
  private static final int MAX_FIRST_BYTES = 1024;
  private static final int MAX_BYTES = 16 << 20;

  private final Link link;
  private final RasEvents events;
  private RasSocket intercepted = this;
  private int maxBytes = MAX_FIRST_BYTES;
  private boolean closed;

  private PeerSocket(Link link, RasEvents events) {
    this.link = link;
    this.events = events;
  }

  /** Returns the socket as the protocol is to see it. Reading begins on the network thread. */
  static RasSocket open(EventLoop loop, Link link, RasEvents events, RasInterceptor interceptor) {
    PeerSocket socket = new PeerSocket(link, events);
    socket.intercepted = interceptor.outbound(socket);
    link.observe(socket);
    loop.schedule(0, socket);
    return socket.intercepted;
  }

  @Override
  public void run() {
    try {
      while (!closed) {
        byte[] body = link.pollFrame(maxBytes);
        if (body == null) {
          return;
        }
        RasMessage message = RasCodec.decode(body);
        if (!(message instanceof RasMessage.Unknown)) {
          maxBytes = MAX_BYTES;
        }
        events.received(intercepted, message);
      }
    } catch (IOException e) {
      link.observe(null);
      events.lost(intercepted);
    }
  }

  @Override
  public void send(RasMessage message) {
    link.sendFrame(RasCodec.encode(message));
  }

  @Override
  public void close() {
    closed = true;
    link.close();
  }
}
