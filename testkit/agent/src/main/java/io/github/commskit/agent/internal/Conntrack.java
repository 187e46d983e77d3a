package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Netlink;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The kernel's table of tracked connections, in the agent's own network. */
final class Conntrack {
  private static final int NETLINK_NETFILTER = 12;
  private static final int CT_GET = 0x101;
  private static final int CT_DELETE = 0x102;

  /** A {@code struct nfgenmsg}. */
  private static final byte[] FOR_IPV4 = {2, 0, 0, 0};

  private static final int NESTED = 0x8000;
  private static final int TUPLE_ORIG = 1;
  private static final int TUPLE_IP = 1;
  private static final int SOURCE = 1;
  private static final int DESTINATION = 2;
  private static final int PROTOINFO = 4;
  private static final int PROTOINFO_TCP = 1;
  private static final int TCP_STATE = 1;
  private static final int ID = 12;
  private static final int TIME_WAIT = 7;

  private Conntrack() {}

  /** Removes the closed TCP connections between these IPv4 addresses, and says how many. */
  static int removeClosed(List<String> addresses) throws IOException {
    Set<ByteBuffer> own = new HashSet<>();
    for (String address : addresses) {
      own.add(ByteBuffer.wrap(InetAddress.getByName(address).getAddress()));
    }
    try (Netlink kernel = new Netlink(NETLINK_NETFILTER)) {
      List<byte[]> deletions = new ArrayList<>();
      Netlink.Reader choose =
          entry -> {
            if (isClosed(entry) && has(entry, SOURCE, own) && has(entry, DESTINATION, own)) {
              deletions.add(deletionOf(entry));
            }
          };
      if (!kernel.request(CT_GET, Netlink.DUMP, FOR_IPV4, choose)) {
        throw new IOException("the kernel does not list its tracked connections");
      }
      int removed = 0;
      for (byte[] deletion : deletions) {
        removed += kernel.request(CT_DELETE, Netlink.ACKNOWLEDGE, deletion, none -> {}) ? 1 : 0;
      }
      return removed;
    }
  }

  private static boolean isClosed(ByteBuffer entry) {
    return Netlink.attribute(entry, FOR_IPV4.length, PROTOINFO, PROTOINFO_TCP, TCP_STATE)
        .filter(state -> state.get(0) == TIME_WAIT)
        .isPresent();
  }

  private static boolean has(ByteBuffer entry, int end, Set<ByteBuffer> addresses) {
    return Netlink.attribute(entry, FOR_IPV4.length, TUPLE_ORIG, TUPLE_IP, end)
        .filter(addresses::contains)
        .isPresent();
  }

  /** The id spares a new connection that has taken the same ports. */
  private static byte[] deletionOf(ByteBuffer entry) {
    ByteBuffer tuple = Netlink.attribute(entry, FOR_IPV4.length, TUPLE_ORIG).orElseThrow();
    ByteBuffer id = Netlink.attribute(entry, FOR_IPV4.length, ID).orElseThrow();
    ByteBuffer body = ByteBuffer.allocate(FOR_IPV4.length + 4 + tuple.limit() + 4 + id.limit());
    body.order(ByteOrder.nativeOrder()).put(FOR_IPV4);
    body.putShort((short) (4 + tuple.limit())).putShort((short) (TUPLE_ORIG | NESTED)).put(tuple);
    body.putShort((short) (4 + id.limit())).putShort((short) ID).put(id);
    return body.array();
  }
}
