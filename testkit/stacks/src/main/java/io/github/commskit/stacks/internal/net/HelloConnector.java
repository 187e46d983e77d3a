package io.github.commskit.stacks.internal.net;

import io.github.commskit.wire.nccl.Hello;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import org.jspecify.annotations.Nullable;

/**
 * The connecting side, in three stages: connect, hello, token. A refused connect is not retried,
 * because a handle is made only by a listener that is already open. One that found no route is,
 * since that may pass.
 */
public final class HelloConnector implements Closeable {
  private final EventLoop loop;
  private final InetSocketAddress address;
  private final Hello hello;
  private final byte[] token;
  private @Nullable Link link;
  private @Nullable FrameChannel channel;
  private boolean helloSent;

  HelloConnector(EventLoop loop, InetSocketAddress address, Hello hello, byte[] token) {
    this.loop = loop;
    this.address = address;
    this.hello = hello;
    this.token = token;
  }

  /** Makes at most one stage, and returns the channel from the last one on. */
  public @Nullable FrameChannel step() throws IOException {
    synchronized (loop) {
      if (link == null) {
        link = Link.connect(loop, address);
      } else if (channel == null && isConnected(link)) {
        if (helloSent) {
          link.sendFrame(token);
          channel = new FrameChannel(loop, link);
        } else {
          link.send(hello.encode());
          helloSent = true;
        }
      }
      return channel;
    }
  }

  private boolean isConnected(Link attempt) throws IOException {
    try {
      return attempt.isConnected();
    } catch (NoRouteToHostException forNow) {
      attempt.close();
      link = null;
      return false;
    } catch (IOException e) {
      throw new IOException("cannot connect to " + attempt.peer() + ": " + e.getMessage(), e);
    }
  }

  /** Closes the socket at any stage, and with it the channel. */
  @Override
  public void close() throws IOException {
    synchronized (loop) {
      if (link != null) {
        link.close();
        loop.awaitRelease();
      }
    }
  }
}
