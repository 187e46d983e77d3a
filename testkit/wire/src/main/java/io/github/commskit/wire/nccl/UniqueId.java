package io.github.commskit.wire.nccl;

import java.net.InetSocketAddress;

/** A job's id: its cookie and its root's address. */
public record UniqueId(long cookie, InetSocketAddress root) {
  public static final int BYTES = 128;

  public byte[] encode() {
    return Frames.allocate(BYTES).putLong(cookie).put(Addresses.encode(root)).array();
  }

  /** What follows the address is ignored: some stacks leave it uninitialised. */
  public static UniqueId decode(byte[] bytes) throws WireFormatException {
    long cookie = Frames.wrapExactly(bytes, BYTES, "a job's id").getLong();
    return new UniqueId(cookie, Addresses.decode(bytes, Hello.COOKIE_BYTES));
  }

  /** The hello of all the job's bootstrap connections. */
  public Hello hello() {
    return new Hello(cookie, SocketType.BOOTSTRAP);
  }
}
