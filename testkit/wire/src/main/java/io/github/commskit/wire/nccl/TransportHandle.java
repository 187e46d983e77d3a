package io.github.commskit.wire.nccl;

import java.net.InetSocketAddress;

/** What a transport's listener gives to the side that connects: address at 0, cookie at 32. */
public record TransportHandle(InetSocketAddress address, long cookie) {
  public static final int BYTES = 128;
  public static final int COOKIE_OFFSET = 32;

  public byte[] encode() {
    return Frames.allocate(BYTES)
        .put(Addresses.encode(address))
        .putLong(COOKIE_OFFSET, cookie)
        .array();
  }

  /** Takes any handle that reaches past the cookie, since stacks differ in what follows it. */
  public static TransportHandle decode(byte[] bytes) throws WireFormatException {
    int needed = COOKIE_OFFSET + Hello.COOKIE_BYTES;
    if (bytes.length < needed) {
      throw new WireFormatException(
          "a handle has at least " + needed + " bytes, not " + bytes.length);
    }
    return new TransportHandle(
        Addresses.decode(bytes, 0), Frames.wrap(bytes).getLong(COOKIE_OFFSET));
  }
}
