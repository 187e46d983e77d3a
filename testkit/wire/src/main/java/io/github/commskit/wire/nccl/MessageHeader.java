package io.github.commskit.wire.nccl;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** What follows the hello on a connection that carries tagged messages. */
public record MessageHeader(int sender, int tag) {
  /**
   * The tag of barriers. NCCL leaves it to the caller, so all ranks of a mixed job must use this
   * one. It lies above the tags of the rank protocol.
   */
  public static final int BARRIER_TAG = 1 << 15;

  /** The size of the header with its length fields. */
  public static int bytes(WireProfile profile) {
    return profile.hasOwnMessageListener() ? 12 : 16;
  }

  /** Returns the header with its length fields: one frame or two, by the profile. */
  public byte[] encode(WireProfile profile) {
    ByteBuffer frames = Frames.allocate(bytes(profile));
    if (profile.hasOwnMessageListener()) {
      return frames.putInt(8).putInt(sender).putInt(tag).array();
    }
    return frames.putInt(4).putInt(sender).putInt(4).putInt(tag).array();
  }

  public static MessageHeader decode(WireProfile profile, byte[] bytes) throws WireFormatException {
    ByteBuffer frames = Frames.wrapExactly(bytes, bytes(profile), "a message's header");
    MessageHeader header = new MessageHeader(frames.getInt(4), frames.getInt(bytes.length - 4));
    if (!Arrays.equals(header.encode(profile), bytes)) {
      throw new WireFormatException("a message's header has a wrong length field");
    }
    return header;
  }
}
