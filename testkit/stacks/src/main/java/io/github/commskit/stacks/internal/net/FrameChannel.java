package io.github.commskit.stacks.internal.net;

import io.github.commskit.rank.Deadline;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Framed messages on a connection that has finished its handshake. Locks by itself. */
public final class FrameChannel implements Closeable {
  private final EventLoop loop;
  private final Link link;

  FrameChannel(EventLoop loop, Link link) {
    this.loop = loop;
    this.link = link;
  }

  /** Queues a message and returns at once. The array must not change afterwards. */
  public void send(byte[] message) throws IOException {
    synchronized (loop) {
      link.sendFrame(message);
      isFlushed();
    }
  }

  /** Whether the kernel has taken all that was sent. Throws if the connection has failed. */
  public boolean isFlushed() throws IOException {
    synchronized (loop) {
      try {
        return link.isFlushed();
      } catch (IOException e) {
        throw failed(e);
      }
    }
  }

  /** Returns the next message if all of it has come. Throws if the peer has gone. */
  public byte @Nullable [] poll(int maxBytes) throws IOException {
    synchronized (loop) {
      try {
        return link.pollFrame(maxBytes);
      } catch (IOException e) {
        throw failed(e);
      }
    }
  }

  /** Sends a message, and waits until the kernel has taken it. */
  public void write(byte[] message, Deadline deadline) throws IOException {
    synchronized (loop) {
      link.sendFrame(message);
      while (!isFlushed()) {
        loop.await(deadline, link.peer() + " to take a message");
      }
    }
  }

  public byte[] read(int maxBytes, Deadline deadline) throws IOException {
    synchronized (loop) {
      byte[] message = poll(maxBytes);
      while (message == null) {
        loop.await(deadline, "a message from " + link.peer());
        message = poll(maxBytes);
      }
      return message;
    }
  }

  private IOException failed(IOException cause) {
    return new IOException(
        "the connection with " + link.peer() + " failed: " + cause.getMessage(), cause);
  }

  @Override
  public void close() throws IOException {
    synchronized (loop) {
      link.shutDownAndClose();
      loop.awaitRelease();
    }
  }
}
