package io.github.commskit.agent.internal.proc;

import io.github.commskit.agent.internal.os.Namespaces;
import io.github.commskit.agent.internal.os.Netlink;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Asks the kernel for one network's TCP sockets over netlink, which is quicker than its tables. */
final class SocketDiagnostics {
  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final int NETLINK_SOCK_DIAG = 4;
  private static final int IPPROTO_TCP = 6;
  private static final short SOCK_DIAG_BY_FAMILY = 20;
  private static final int INET_DIAG_INFO = 2;
  private static final int LISTENING = 1 << 10;

  /** All states but SYN_RECV and TIME_WAIT, in which no process holds the socket. */
  private static final int HELD = 0xfff & ~(1 << 3 | 1 << 6);

  private static final int REQUEST_BYTES = 56;
  private static final int MESSAGE_BYTES = 72;
  private static final int BYTES_ACKED_OFFSET = 120;

  private final Netlink socket;

  private SocketDiagnostics(Netlink socket) {
    this.socket = socket;
  }

  /** Nothing on a kernel that lacks the module. */
  static Optional<SocketDiagnostics> open(int anchor) {
    try {
      SocketDiagnostics opened =
          new SocketDiagnostics(Namespaces.network(anchor, () -> new Netlink(NETLINK_SOCK_DIAG)));
      try {
        opened.tcp(false, true, Set.of());
        return Optional.of(opened);
      } catch (IOException e) {
        opened.socket.close();
        throw e;
      }
    } catch (IOException unavailable) {
      return Optional.empty();
    }
  }

  /** The states of the sockets with these inodes. */
  Map<String, SocketState> tcp(boolean ipv6, boolean listenersOnly, Set<String> inodes)
      throws IOException {
    ByteBuffer request = ByteBuffer.allocate(REQUEST_BYTES).order(ByteOrder.nativeOrder());
    request.put((byte) (ipv6 ? AF_INET6 : AF_INET)).put((byte) IPPROTO_TCP);
    request.put((byte) (listenersOnly ? 0 : 1 << (INET_DIAG_INFO - 1))).put((byte) 0);
    request.putInt(listenersOnly ? LISTENING : HELD);
    Map<String, SocketState> sockets = new HashMap<>();
    Netlink.Reader reader =
        message -> {
          String inode = Integer.toUnsignedString(message.getInt(68));
          if (inodes.contains(inode)) {
            sockets.put(inode, state(message));
          }
        };
    if (!socket.request(SOCK_DIAG_BY_FAMILY, Netlink.DUMP, request.array(), reader)) {
      throw new IOException("the kernel has no diagnostics for TCP sockets");
    }
    return sockets;
  }

  /** Reads a {@code struct inet_diag_msg}. */
  private static SocketState state(ByteBuffer message) throws IOException {
    String state = SocketTable.stateName(message.get(1));
    long moved =
        Netlink.attribute(message, MESSAGE_BYTES, INET_DIAG_INFO)
            .filter(info -> info.limit() >= BYTES_ACKED_OFFSET + 2 * Long.BYTES)
            .map(
                info ->
                    info.getLong(BYTES_ACKED_OFFSET)
                        + info.getLong(BYTES_ACKED_OFFSET + Long.BYTES))
            .orElse(0L);
    return new SocketState(
        "tcp",
        endpoint(message, 4, 8),
        endpoint(message, 6, 24),
        state,
        state.equals("LISTEN") ? 0 : message.getInt(60),
        message.getInt(56),
        moved);
  }

  private static Endpoint endpoint(ByteBuffer message, int portAt, int addressAt)
      throws IOException {
    byte[] address = new byte[message.get(0) == AF_INET ? 4 : 16];
    message.get(addressAt, address);
    return SocketTable.endpoint(
        address, ((message.get(portAt) & 0xff) << 8) | (message.get(portAt + 1) & 0xff));
  }
}
