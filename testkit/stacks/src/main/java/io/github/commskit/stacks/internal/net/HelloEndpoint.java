package io.github.commskit.stacks.internal.net;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketMagic;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.TransportHandle;
import io.github.commskit.wire.nccl.WireFormatException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Where a transport's TCP connections begin. A peer opens with NCCL's hello and then one frame with
 * the listener's random token, since the cookie alone is the same for all and is no secret. This
 * class and what it returns lock by themselves, and never wait for a peer.
 */
public final class HelloEndpoint {
  private static final int TOKEN_OFFSET = 40;
  private static final int TOKEN_BYTES = 8;

  private final EventLoop loop;
  private final Map<String, String> environment;
  private final Hello hello;

  /** Reads {@code NCCL_SOCKET_MAGIC} once: that one value makes and checks all handles. */
  public HelloEndpoint(EventLoop loop, Map<String, String> environment, SocketType type) {
    this.loop = loop;
    this.environment = environment;
    this.hello = new Hello(SocketMagic.effective(environment.get(SocketMagic.VARIABLE)), type);
  }

  /** The address that listeners use. */
  public InetAddress localAddress() throws IOException {
    return InterfaceChoice.of(environment, InterfaceChoice.NCCL_VARIABLE).choose(null);
  }

  public HelloListener listen() throws IOException {
    InetSocketAddress at = new InetSocketAddress(localAddress(), 0);
    byte[] token = KernelRandom.bytes(TOKEN_BYTES);
    QueuedRoute arrivals =
        new QueuedRoute(Frames.concat(hello.encode(), Frames.frame(token)), HelloListener.CAPACITY);
    synchronized (loop) {
      HandshakeListener handshakes =
          new HandshakeListener(loop, "transport", at, List.of(arrivals));
      byte[] handle = new TransportHandle(handshakes.address(), hello.cookie()).encode();
      System.arraycopy(token, 0, handle, TOKEN_OFFSET, TOKEN_BYTES);
      return new HelloListener(loop, handshakes, arrivals, handle);
    }
  }

  /** Throws unless the handle is whole, names a listener and has this process's cookie. */
  public TransportHandle check(byte[] handle) throws WireFormatException {
    if (handle.length != TransportHandle.BYTES) {
      throw new WireFormatException(
          "a handle has " + TransportHandle.BYTES + " bytes, not " + handle.length);
    }
    TransportHandle decoded = TransportHandle.decode(handle);
    if (decoded.address().getPort() == 0 || decoded.address().getAddress().isAnyLocalAddress()) {
      throw new WireFormatException(
          "the handle names no listener: " + Addresses.format(decoded.address()));
    }
    if (decoded.cookie() != hello.cookie()) {
      throw new WireFormatException(
          "the handle's cookie is 0x"
              + Long.toHexString(decoded.cookie())
              + " and this rank's is 0x"
              + Long.toHexString(hello.cookie())
              + "; "
              + SocketMagic.VARIABLE
              + " must be the same on all ranks");
    }
    return decoded;
  }

  /** Checks the handle. Nothing is opened before the connector's first step. */
  public HelloConnector connect(byte[] handle) throws WireFormatException {
    InetSocketAddress address = check(handle).address();
    byte[] token = Arrays.copyOfRange(handle, TOKEN_OFFSET, TOKEN_OFFSET + TOKEN_BYTES);
    return new HelloConnector(loop, address, hello, token);
  }
}
