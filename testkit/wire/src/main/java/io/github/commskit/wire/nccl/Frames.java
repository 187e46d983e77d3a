package io.github.commskit.wire.nccl;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** After the hello every message is a frame: a signed 4-byte length, then that many bytes. */
public final class Frames {
  public static final int HEADER_BYTES = 4;

  private Frames() {}

  /** Returns a zeroed buffer in the wire's byte order. */
  public static ByteBuffer allocate(int bytes) {
    return wrap(new byte[bytes]);
  }

  /** Returns a view of the bytes in the wire's byte order. */
  public static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns a length field alone. Any value is encoded, so that tests can send wrong ones. */
  public static byte[] header(int length) {
    return allocate(HEADER_BYTES).putInt(length).array();
  }

  public static byte[] frame(byte[] body) {
    return allocate(HEADER_BYTES + body.length).putInt(body.length).put(body).array();
  }

  /** One frame for each body, back to back. */
  public static byte[] join(List<byte[]> bodies) {
    int bytes = 0;
    for (byte[] body : bodies) {
      bytes += HEADER_BYTES + body.length;
    }
    ByteBuffer frames = allocate(bytes);
    for (byte[] body : bodies) {
      frames.putInt(body.length).put(body);
    }
    return frames.array();
  }

  /** The inverse of {@link #join}. */
  public static List<byte[]> split(byte[] frames) throws WireFormatException {
    List<byte[]> bodies = new ArrayList<>();
    for (ByteBuffer rest = wrap(frames); rest.hasRemaining(); ) {
      int length = rest.remaining() < HEADER_BYTES ? -1 : rest.getInt();
      if (length < 0 || length > rest.remaining()) {
        throw new WireFormatException("frame " + bodies.size() + " is cut short");
      }
      byte[] body = new byte[length];
      rest.get(body);
      bodies.add(body);
    }
    return bodies;
  }

  public static byte[] concat(byte[]... parts) {
    int bytes = 0;
    for (byte[] part : parts) {
      bytes += part.length;
    }
    ByteBuffer whole = allocate(bytes);
    for (byte[] part : parts) {
      whole.put(part);
    }
    return whole.array();
  }

  static ByteBuffer wrapExactly(byte[] bytes, int expected, String what)
      throws WireFormatException {
    if (bytes.length != expected) {
      throw new WireFormatException(what + " has " + expected + " bytes, not " + bytes.length);
    }
    return wrap(bytes);
  }
}
