package io.github.commskit.wire.nccl;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Socket addresses as the 28-byte union of Linux's sockaddr_in and sockaddr_in6, and as text. */
public final class Addresses {
  public static final int BYTES = 28;

  private static final short AF_INET = 2;
  private static final short AF_INET6 = 10;

  private Addresses() {}

  public static byte[] encode(InetSocketAddress address) {
    ByteBuffer bytes = Frames.allocate(BYTES);
    InetAddress ip = address.getAddress();
    short port = Short.reverseBytes((short) address.getPort());
    if (ip instanceof Inet6Address v6) {
      bytes.putShort(AF_INET6).putShort(port).putInt(0).put(v6.getAddress());
      // The kernel reports a scope only for link-local addresses; Java has one for all.
      bytes.putInt(v6.isLinkLocalAddress() ? v6.getScopeId() : 0);
    } else {
      bytes.putShort(AF_INET).putShort(port).put(ip.getAddress());
    }
    return bytes.array();
  }

  /** Reads the address at the offset. Bytes that its family does not use may hold anything. */
  public static InetSocketAddress decode(byte[] bytes, int offset) throws WireFormatException {
    if (bytes.length - offset < BYTES) {
      throw new WireFormatException(
          "an address has " + BYTES + " bytes, not " + Math.max(0, bytes.length - offset));
    }
    ByteBuffer fields = Frames.wrap(bytes);
    short family = fields.getShort(offset);
    int port = Short.reverseBytes(fields.getShort(offset + 2)) & 0xffff;
    if (family != AF_INET && family != AF_INET6) {
      throw new WireFormatException("address family " + family + " is neither IPv4 nor IPv6");
    }
    try {
      if (family == AF_INET) {
        byte[] ip = Arrays.copyOfRange(bytes, offset + 4, offset + 8);
        return new InetSocketAddress(InetAddress.getByAddress(ip), port);
      }
      byte[] ip = Arrays.copyOfRange(bytes, offset + 8, offset + 24);
      int scope = fields.getInt(offset + 24);
      return new InetSocketAddress(
          scope > 0 ? Inet6Address.getByAddress(null, ip, scope) : InetAddress.getByAddress(ip),
          port);
    } catch (UnknownHostException impossible) {
      throw new AssertionError("4 and 16 bytes are valid lengths of an IP", impossible);
    }
  }

  /** Splits {@code HOST:PORT} or {@code [IPV6]:PORT}. The result is unresolved. */
  public static InetSocketAddress parse(String text) throws WireFormatException {
    int colon = text.lastIndexOf(':');
    String host = text.substring(0, Math.max(colon, 0));
    if (text.startsWith("[")) {
      if (!host.endsWith("]")) {
        throw notAnAddress(text, "it needs `]:PORT` after the IPv6 address");
      }
      host = host.substring(1, host.length() - 1);
    } else if (colon < 0) {
      throw notAnAddress(text, "it has no port");
    } else if (host.indexOf(':') >= 0) {
      throw notAnAddress(text, "an IPv6 address goes in brackets");
    }
    if (host.isEmpty()) {
      throw notAnAddress(text, "it has no host");
    }
    int port = Digits.parse(text.substring(colon + 1));
    if (port < 0 || port > 65535) {
      throw notAnAddress(text, "the port must be a number from 0 to 65535");
    }
    return InetSocketAddress.createUnresolved(host, port);
  }

  /** The inverse of {@link #parse}, for a resolved address. It looks up no name. */
  public static String format(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.indexOf(':') >= 0 ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  private static WireFormatException notAnAddress(String text, String reason) {
    return new WireFormatException("`" + text + "` is not an address: " + reason);
  }
}
