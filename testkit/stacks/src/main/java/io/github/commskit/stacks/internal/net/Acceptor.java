package io.github.commskit.stacks.internal.net;

import io.github.commskit.wire.nccl.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A listening socket that takes every connection out of the accept queue as it arrives. */
public abstract class Acceptor implements EventLoop.Handler, BackgroundTask {
  private static final int BACKLOG = 16384;
  private static final int ACCEPTS_PER_ROUND = 64;
  private static final long RETRY_MILLIS = 50;

  protected final EventLoop loop;
  private final ServerSocketChannel channel;
  private final InetSocketAddress address;
  private final SelectionKey key;
  private @Nullable IOException failure;

  /** With {@code shared}, other processes may listen on the same port. */
  protected Acceptor(EventLoop loop, InetSocketAddress at, boolean shared) throws IOException {
    this.loop = loop;
    ServerSocketChannel opened = null;
    try {
      opened = ServerSocketChannel.open(Link.familyOf(at));
      if (shared) {
        opened.setOption(StandardSocketOptions.SO_REUSEPORT, true);
      }
      this.channel = opened.bind(at, BACKLOG);
      this.address = (InetSocketAddress) channel.getLocalAddress();
      this.key = loop.register(channel, SelectionKey.OP_ACCEPT, this);
    } catch (IOException | UnsupportedOperationException e) {
      if (opened != null) {
        loop.discard(opened);
      }
      throw new IOException("cannot listen on " + Addresses.format(at) + ": " + e.getMessage(), e);
    }
  }

  public final InetSocketAddress address() {
    return address;
  }

  /** Takes over a new connection. */
  protected abstract void accepted(Link link);

  @Override
  public final void ready() {
    int taken = 0;
    try {
      for (; taken < ACCEPTS_PER_ROUND && key.isValid(); taken++) {
        SocketChannel next = channel.accept();
        failure = null;
        if (next == null) {
          return;
        }
        accepted(Link.wrap(loop, next, (InetSocketAddress) next.getRemoteAddress()));
      }
    } catch (IOException e) {
      // With no descriptor left, Linux fails an accept even if nobody waits. Only the first
      // attempt of a round is known to have had a peer.
      if (taken == 0) {
        failure =
            new IOException(
                "cannot accept on " + Addresses.format(address) + ": " + e.getMessage(), e);
        pause();
      }
    }
  }

  /** The peer is still queued, so selecting again at once would spin. */
  private void pause() {
    key.interestOps(0);
    loop.schedule(
        RETRY_MILLIS,
        new Runnable() {
          @Override
          public void run() {
            if (key.isValid()) {
              key.interestOps(SelectionKey.OP_ACCEPT);
            }
          }
        });
  }

  @Override
  public final void check() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void close() {
    failure = null;
    loop.discard(channel);
  }
}
