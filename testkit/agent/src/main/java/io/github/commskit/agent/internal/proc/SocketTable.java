package io.github.commskit.agent.internal.proc;

import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Parses the socket tables of {@code /proc/PID/net} into states by inode. */
final class SocketTable {
  private static final List<String> STATES =
      List.of(
          "UNKNOWN",
          "ESTABLISHED",
          "SYN_SENT",
          "SYN_RECV",
          "FIN_WAIT1",
          "FIN_WAIT2",
          "TIME_WAIT",
          "CLOSE",
          "CLOSE_WAIT",
          "LAST_ACK",
          "LISTEN",
          "CLOSING");
  private static final int IP_INODE = 9;
  private static final int UNIX_INODE = 6;

  private SocketTable() {}

  /** Decodes only the wanted rows: a busy host has thousands of others. */
  static Map<String, SocketState> parse(String file, String text, Set<String> inodes) {
    boolean unix = file.equals("unix");
    int inodeField = unix ? UNIX_INODE : IP_INODE;
    Map<String, SocketState> sockets = new HashMap<>();
    for (String line : text.split("\n", -1)) {
      List<String> fields = new ArrayList<>(Arrays.asList(line.split(" ", -1)));
      fields.removeIf(String::isEmpty);
      if (fields.size() > inodeField && inodes.contains(fields.get(inodeField))) {
        (unix ? unixRow(fields) : ipRow(file.substring(0, 3), fields))
            .ifPresent(state -> sockets.put(fields.get(inodeField), state));
      }
    }
    return sockets;
  }

  private static Optional<SocketState> unixRow(List<String> fields) {
    String path = String.join(" ", fields.subList(UNIX_INODE + 1, fields.size()));
    return Optional.of(
        new SocketState("unix", new Endpoint(path, 0), new Endpoint("", 0), "", 0, 0, 0));
  }

  private static Optional<SocketState> ipRow(String protocol, List<String> fields) {
    try {
      int state = Integer.parseInt(fields.get(3), 16);
      String[] queues = fields.get(4).split(":", 2);
      return Optional.of(
          new SocketState(
              protocol,
              endpoint(fields.get(1)),
              endpoint(fields.get(2)),
              stateName(state),
              Long.parseLong(queues[0], 16),
              Long.parseLong(queues[1], 16),
              0));
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | UnknownHostException malformed) {
      return Optional.empty();
    }
  }

  /** The kernel prints an address as 32-bit words in the host's byte order. */
  private static Endpoint endpoint(String field) throws UnknownHostException {
    String[] parts = field.split(":", 2);
    ByteBuffer address =
        ByteBuffer.allocate(parts[0].length() / 8 * 4).order(ByteOrder.nativeOrder());
    for (int at = 0; address.hasRemaining(); at += 8) {
      address.putInt(Integer.parseUnsignedInt(parts[0], at, at + 8, 16));
    }
    return endpoint(address.array(), Integer.parseInt(parts[1], 16));
  }

  static String stateName(int number) {
    return STATES.get(number < STATES.size() ? number : 0);
  }

  static Endpoint endpoint(byte[] address, int port) throws UnknownHostException {
    String host = InetAddress.getByAddress(address).getHostAddress();
    if (host.equals("0:0:0:0:0:0:0:0")) {
      host = "::";
    } else if (host.equals("0:0:0:0:0:0:0:1")) {
      host = "::1";
    }
    return new Endpoint(host, port);
  }
}
