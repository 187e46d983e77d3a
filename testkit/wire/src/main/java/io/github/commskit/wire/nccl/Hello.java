package io.github.commskit.wire.nccl;

/** The 12 bytes with which the connecting side opens. The listener rejects them by closing. */
public record Hello(long cookie, SocketType type) {
  public static final int COOKIE_BYTES = 8;
  public static final int BYTES = 12;

  public byte[] encode() {
    return Frames.allocate(BYTES).putLong(cookie).putInt(type.code()).array();
  }
}
