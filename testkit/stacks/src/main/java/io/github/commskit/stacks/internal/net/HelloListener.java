package io.github.commskit.stacks.internal.net;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Yields only peers that finished the handshake. Strays are shed in the background. */
public final class HelloListener implements Closeable {
  static final int CAPACITY = 128;

  private final EventLoop loop;
  private final HandshakeListener handshakes;
  private final QueuedRoute arrivals;
  private final byte[] handle;
  private boolean closed;

  HelloListener(EventLoop loop, HandshakeListener handshakes, QueuedRoute arrivals, byte[] handle) {
    this.loop = loop;
    this.handshakes = handshakes;
    this.arrivals = arrivals;
    this.handle = handle;
  }

  public byte[] handle() {
    return handle.clone();
  }

  /** Returns the next peer, if one is there. The caller owns it; it outlives this listener. */
  public @Nullable FrameChannel poll() throws IOException {
    synchronized (loop) {
      if (closed) {
        throw new IOException("the listener is closed");
      }
      Link link = arrivals.poll();
      if (link == null) {
        handshakes.check();
        return null;
      }
      return new FrameChannel(loop, link);
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (loop) {
      closed = true;
      handshakes.close();
      arrivals.close();
      loop.awaitRelease();
    }
  }
}
