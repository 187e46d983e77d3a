package io.github.commskit.stacks.internal.net;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One TCP connection. Writes are queued and go out in the background. Reads never block: one that
 * comes up short has the observer told, and waiters woken, when there is more.
 */
public final class Link implements EventLoop.Handler {
  // The JDK copies a heap buffer whole on every call, however little the socket takes.
  private static final int CHUNK_BYTES = 128 << 10;

  private final EventLoop loop;
  private final SocketChannel channel;
  private final InetSocketAddress peer;

  private final Deque<ByteBuffer> output = new ArrayDeque<>();
  private final ByteBuffer header = Frames.allocate(Frames.HEADER_BYTES);

  /** Made at the first wait: a connection that needs none is much cheaper without. */
  private @Nullable SelectionKey key;

  private @Nullable ByteBuffer body;
  private @Nullable Runnable observer;
  private @Nullable IOException failure;
  private boolean connected;
  private boolean wantsInput;

  private Link(EventLoop loop, SocketChannel channel, InetSocketAddress peer) throws IOException {
    this.loop = loop;
    this.channel = channel;
    this.peer = peer;
    this.connected = channel.isConnected();
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.configureBlocking(false);
  }

  /** Throws only if no socket can be had; a connect that fails shows in the link's other calls. */
  public static Link connect(EventLoop loop, InetSocketAddress peer) throws IOException {
    SocketChannel channel;
    try {
      channel = SocketChannel.open(familyOf(peer));
    } catch (IOException | UnsupportedOperationException e) {
      throw new IOException(
          "cannot open a socket to " + Addresses.format(peer) + ": " + e.getMessage(), e);
    }
    Link link = wrap(loop, channel, peer);
    try {
      channel.connect(peer);
    } catch (IOException e) {
      link.failure = e;
    }
    link.advance();
    return link;
  }

  static Link wrap(EventLoop loop, SocketChannel channel, InetSocketAddress peer)
      throws IOException {
    try {
      return new Link(loop, channel, peer);
    } catch (IOException e) {
      loop.discard(channel);
      throw e;
    }
  }

  static StandardProtocolFamily familyOf(InetSocketAddress address) {
    return address.getAddress() instanceof Inet6Address
        ? StandardProtocolFamily.INET6
        : StandardProtocolFamily.INET;
  }

  public String peer() {
    return Addresses.format(peer);
  }

  /** Sets what the network thread runs whenever this link has made progress or has failed. */
  public void observe(@Nullable Runnable observer) {
    this.observer = observer;
  }

  public boolean isConnected() throws IOException {
    check();
    return connected;
  }

  /** Whether the kernel has taken all that was sent. */
  public boolean isFlushed() throws IOException {
    return isConnected() && output.isEmpty();
  }

  /** Queues bytes, which must not change afterwards. A failure shows in the link's other calls. */
  public void send(byte[] bytes) {
    output.add(ByteBuffer.wrap(bytes));
    advance();
  }

  public void sendFrame(byte[] bytes, int offset, int length) {
    if (length <= CHUNK_BYTES) {
      send(
          Frames.allocate(Frames.HEADER_BYTES + length)
              .putInt(length)
              .put(bytes, offset, length)
              .array());
    } else {
      output.add(ByteBuffer.wrap(Frames.header(length)));
      output.add(ByteBuffer.wrap(bytes, offset, length));
      advance();
    }
  }

  public void sendFrame(byte[] bytes) {
    sendFrame(bytes, 0, bytes.length);
  }

  /** Tells the peer that nothing more comes. The link must be flushed. */
  public void endOutput() throws IOException {
    channel.shutdownOutput();
  }

  /** Reads what has come, and says whether the buffer is full. Throws at the end of the stream. */
  public boolean fill(ByteBuffer buffer) throws IOException {
    if (!isConnected()) {
      return false;
    }
    while (buffer.hasRemaining()) {
      int count = channel.read(chunkOf(buffer));
      if (count < 0) {
        throw new PeerClosed();
      }
      if (count == 0) {
        wantsInput = true;
        updateInterest();
        return false;
      }
      buffer.position(buffer.position() + count);
    }
    return true;
  }

  /** Returns the next frame's body once all of it has come. */
  public byte @Nullable [] pollFrame(int maxBytes) throws IOException {
    if (body == null) {
      if (!fill(header)) {
        return null;
      }
      int length = header.getInt(0);
      if (length < 0 || length > maxBytes) {
        throw new WireFormatException(
            "a message has " + length + " bytes where at most " + maxBytes + " fit");
      }
      body = ByteBuffer.allocate(length);
    }
    if (!fill(body)) {
      return null;
    }
    byte[] whole = body.array();
    body = null;
    header.clear();
    return whole;
  }

  /** Gives back a frame's length that was read as part of the handshake. */
  public void unreadLength(int length) {
    header.putInt(length);
  }

  public void close() {
    observer = null;
    output.clear();
    if (failure == null) {
      failure = new Closed();
    }
    loop.discard(channel);
  }

  /** Closes so that the peer learns of it even if a forked child holds the socket. */
  public void shutDownAndClose() {
    try {
      if (connected && failure == null) {
        channel.shutdownOutput();
      }
    } catch (IOException alreadyGone) {
      failure = alreadyGone;
    }
    close();
  }

  /** Closes with a reset, which tells the peer that what it sent was not taken. */
  void reset() {
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException alreadyGone) {
      failure = alreadyGone;
    }
    close();
  }

  @Override
  public void ready() {
    wantsInput = false;
    advance();
    if (observer != null) {
      observer.run();
    }
  }

  private void advance() {
    try {
      if (failure == null && (connected || finishConnect())) {
        flush();
      }
    } catch (IOException e) {
      failure = e;
    }
    updateInterest();
  }

  private boolean finishConnect() throws IOException {
    connected = channel.finishConnect();
    // TCP lets a socket connect to itself when the kernel picks the very port that is dialled.
    if (connected && peer.equals(channel.getLocalAddress())) {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      throw new ConnectException("Connection refused");
    }
    return connected;
  }

  private void flush() throws IOException {
    for (ByteBuffer next = output.peek(); next != null; next = output.peek()) {
      int count = channel.write(chunkOf(next));
      next.position(next.position() + count);
      if (!next.hasRemaining()) {
        output.remove();
      } else if (count == 0) {
        return;
      }
    }
  }

  private void updateInterest() {
    int interest = 0;
    if (failure == null && !connected) {
      interest = SelectionKey.OP_CONNECT;
    } else if (failure == null) {
      interest =
          (wantsInput ? SelectionKey.OP_READ : 0) | (output.isEmpty() ? 0 : SelectionKey.OP_WRITE);
    }
    if (key == null && interest != 0) {
      try {
        key = loop.register(channel, interest, this);
      } catch (IOException e) {
        failure = e;
      }
    } else if (key != null && key.isValid() && key.interestOps() != interest) {
      key.interestOps(interest);
      loop.wake();
    }
  }

  private void check() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  private static ByteBuffer chunkOf(ByteBuffer buffer) {
    return buffer.slice(buffer.position(), Math.min(buffer.remaining(), CHUNK_BYTES));
  }

  /** Every connection ends in one of these two, and a stack trace is a good part of its cost. */
  private static final class Closed extends IOException {
    private static final long serialVersionUID = 1;

    Closed() {
      super("the connection is closed");
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private static final class PeerClosed extends EOFException {
    private static final long serialVersionUID = 1;

    PeerClosed() {
      super("the peer closed the connection");
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }
}
