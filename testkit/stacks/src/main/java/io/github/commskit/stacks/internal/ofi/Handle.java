package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import java.nio.ByteBuffer;

/** Where to send to: an endpoint's address at 0, a tag at 56, and the device's number at 64. */
final class Handle {
  static final int NAME_BYTES = 56;
  static final int BYTES = NAME_BYTES + Long.BYTES + Integer.BYTES;
  static final long LARGEST_TAG = (1L << 32) - 1;

  /** A rank has one device: the one with its IP address. */
  private static final int DEVICE = 0;

  private static final long CONTROL_BIT = LARGEST_TAG + 1;

  final byte[] name;
  final long tag;

  Handle(byte[] name, long tag) {
    this.name = name.clone();
    this.tag = tag;
  }

  /** The tag of the handshake, which no data can have. */
  long controlTag() {
    return tag | CONTROL_BIT;
  }

  byte[] encode() {
    return Frames.allocate(BYTES).put(name).putLong(tag).putInt(DEVICE).array();
  }

  static Handle decode(byte[] bytes) throws WireFormatException {
    if (bytes.length < BYTES) {
      throw new WireFormatException("the handle has " + bytes.length + " bytes and needs " + BYTES);
    }
    ByteBuffer fields = Frames.wrap(bytes);
    byte[] name = new byte[NAME_BYTES];
    long tag = fields.get(name).getLong();
    int device = fields.getInt();
    if (device != DEVICE) {
      throw new WireFormatException(
          "the handle names device " + device + "; there is only device 0");
    }
    if (tag < 1 || tag > LARGEST_TAG) {
      throw new WireFormatException("the handle's tag " + tag + " is outside 1 to " + LARGEST_TAG);
    }
    // Both providers name an endpoint by its socket address.
    Addresses.decode(name, 0);
    return new Handle(name, tag);
  }
}
