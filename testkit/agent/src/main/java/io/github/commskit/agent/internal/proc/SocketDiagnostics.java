package io.github.commskit.agent.internal.proc;

import com.sun.jna.LastErrorException;
import com.sun.jna.Memory;
import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.os.Namespaces;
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
  private static final int AF_NETLINK = 16;
  private static final int SOCK_DGRAM = 2;
  private static final int NETLINK_SOCK_DIAG = 4;
  private static final int IPPROTO_TCP = 6;
  private static final short SOCK_DIAG_BY_FAMILY = 20;
  private static final short REQUEST_AND_DUMP = 0x301;
  private static final int NLMSG_ERROR = 2;
  private static final int NLMSG_DONE = 3;
  private static final int INET_DIAG_INFO = 2;
  private static final int LISTENING = 1 << 10;

  /** All states but SYN_RECV and TIME_WAIT, in which no process holds the socket. */
  private static final int HELD = 0xfff & ~(1 << 3 | 1 << 6);

  private static final int HEADER_BYTES = 16;
  private static final int REQUEST_BYTES = HEADER_BYTES + 56;
  private static final int MESSAGE_BYTES = 72;
  private static final int BYTES_ACKED_OFFSET = 120;
  private static final int BUFFER_BYTES = 32 << 10;

  private final int socket;
  private final Memory buffer = new Memory(BUFFER_BYTES);

  private SocketDiagnostics(int socket) {
    this.socket = socket;
  }

  /** Nothing on a kernel that lacks the module. */
  static Optional<SocketDiagnostics> open(int anchor) {
    try {
      SocketDiagnostics opened =
          new SocketDiagnostics(
              Namespaces.network(
                  anchor,
                  () -> Libc.socket(AF_NETLINK, SOCK_DGRAM | Libc.O_CLOEXEC, NETLINK_SOCK_DIAG)));
      try {
        opened.tcp(false, true, Set.of());
        return Optional.of(opened);
      } catch (IOException e) {
        Libc.close(opened.socket);
        throw e;
      }
    } catch (IOException unavailable) {
      return Optional.empty();
    }
  }

  /** The states of the sockets with these inodes. */
  synchronized Map<String, SocketState> tcp(boolean ipv6, boolean listenersOnly, Set<String> inodes)
      throws IOException {
    ByteBuffer request = ByteBuffer.allocate(REQUEST_BYTES).order(ByteOrder.nativeOrder());
    request
        .putInt(REQUEST_BYTES)
        .putShort(SOCK_DIAG_BY_FAMILY)
        .putShort(REQUEST_AND_DUMP)
        .putLong(0);
    request.put((byte) (ipv6 ? AF_INET6 : AF_INET)).put((byte) IPPROTO_TCP);
    request.put((byte) (listenersOnly ? 0 : 1 << (INET_DIAG_INFO - 1))).put((byte) 0);
    request.putInt(listenersOnly ? LISTENING : HELD);
    Map<String, SocketState> sockets = new HashMap<>();
    try {
      Libc.send(socket, request.array(), REQUEST_BYTES, 0);
      boolean more = true;
      while (more) {
        int count = (int) Libc.recv(socket, buffer, BUFFER_BYTES, 0);
        more = parse(ByteBuffer.wrap(buffer.getByteArray(0, count)), inodes, sockets);
      }
    } catch (LastErrorException e) {
      throw new IOException("the kernel's socket diagnostics failed: " + e.getMessage(), e);
    }
    return sockets;
  }

  /** Says whether more messages follow. */
  private static boolean parse(
      ByteBuffer messages, Set<String> inodes, Map<String, SocketState> sockets)
      throws IOException {
    messages.order(ByteOrder.nativeOrder());
    for (int at = 0; at < messages.limit(); at += aligned(messages.getInt(at))) {
      int type = messages.getShort(at + 4);
      if (type == NLMSG_ERROR || (type == NLMSG_DONE && messages.getInt(at + HEADER_BYTES) < 0)) {
        throw new IOException("the kernel has no diagnostics for TCP sockets");
      } else if (type == NLMSG_DONE) {
        return false;
      }
      ByteBuffer message =
          messages
              .slice(at + HEADER_BYTES, messages.getInt(at) - HEADER_BYTES)
              .order(ByteOrder.nativeOrder());
      String inode = Integer.toUnsignedString(message.getInt(68));
      if (inodes.contains(inode)) {
        sockets.put(inode, state(message));
      }
    }
    return true;
  }

  /** Reads a {@code struct inet_diag_msg}. */
  private static SocketState state(ByteBuffer message) throws IOException {
    String state = SocketTable.stateName(message.get(1));
    long moved = 0;
    for (int at = MESSAGE_BYTES; at < message.limit(); at += aligned(message.getShort(at))) {
      if (message.getShort(at + 2) == INET_DIAG_INFO
          && message.getShort(at) >= BYTES_ACKED_OFFSET + 20) {
        int counters = at + 4 + BYTES_ACKED_OFFSET;
        moved = message.getLong(counters) + message.getLong(counters + Long.BYTES);
      }
    }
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

  private static int aligned(int length) {
    return (length + 3) & ~3;
  }
}
