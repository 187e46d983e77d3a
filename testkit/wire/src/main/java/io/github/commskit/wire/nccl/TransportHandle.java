package io.github.commskit.wire.nccl;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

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

  /**
   * Finds NCCL's layout by this cookie, also behind a prefix of the stack's own. Empty unless the
   * cookie is there, with an address 32 bytes ahead of it.
   */
  public static Optional<TransportHandle> find(byte[] bytes, long cookie) {
    ByteBuffer fields = Frames.wrap(bytes);
    for (int at = COOKIE_OFFSET; at + Hello.COOKIE_BYTES <= bytes.length; at++) {
      if (fields.getLong(at) == cookie) {
        try {
          return Optional.of(decode(Arrays.copyOfRange(bytes, at - COOKIE_OFFSET, bytes.length)));
        } catch (WireFormatException noAddress) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }
}
