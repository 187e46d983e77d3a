package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import java.nio.ByteBuffer;

/** The connector's message and the acceptor's response: how to reach the sender, and its rails. */
record ConnectMessage(Handle sender, Rails rails) {
  static final int BYTES = Handle.BYTES + 2 * Integer.BYTES;

  byte[] encode() {
    byte[] message = new byte[BYTES];
    Frames.wrap(message).put(sender.encode()).putInt(rails.data()).putInt(rails.control());
    return message;
  }

  static ConnectMessage decode(byte[] bytes) throws WireFormatException {
    if (bytes.length != BYTES) {
      throw new WireFormatException(
          "the peer's connect message has " + bytes.length + " bytes and needs " + BYTES);
    }
    ByteBuffer counts = Frames.wrap(bytes).position(Handle.BYTES);
    return new ConnectMessage(Handle.decode(bytes), new Rails(counts.getInt(), counts.getInt()));
  }
}
