package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;

/**
 * The sockets that libfabric's tcp provider forgets. It accepts a peer and then waits for its first
 * bytes, and closing the endpoint does not close a socket that is in that state. So every silent
 * stray would cost a descriptor for good.
 */
final class OrphanedSockets implements Closeable {
  private final Libc libc;
  private byte[] listener = {};

  OrphanedSockets(Libc libc) {
    this.libc = libc;
  }

  /** The endpoint's name, which is the local address of every socket that it accepts. */
  void acceptedAt(byte[] name) {
    listener = name.clone();
  }

  /** Call once the fabric is closed, when nothing can refer to these descriptors any more. */
  @Override
  public void close() throws IOException {
    if (listener.length == 0) {
      return;
    }
    String[] descriptors = new File("/proc/self/fd").list();
    if (descriptors == null) {
      throw new IOException("cannot list /proc/self/fd for sockets that libfabric left open");
    }
    NativeFunction localAddress = libc.function("getsockname");
    try (NativeBuffer address = new NativeBuffer(listener.length);
        NativeBuffer length = new NativeBuffer(Integer.BYTES)) {
      for (String name : descriptors) {
        int descriptor = Integer.parseInt(name);
        address.clear(address.size());
        length.setInt(0, listener.length);
        if (localAddress.call(descriptor, address, length) == 0
            && Arrays.equals(address.bytes(), listener)) {
          libc.check("close", descriptor);
        }
      }
    }
  }
}
