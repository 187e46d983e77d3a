package io.github.commskit.stacks.internal.bootstrap;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.wire.agent.GpuObject;
import java.io.Closeable;
import java.io.IOException;
import java.nio.FloatBuffer;

/**
 * Memory that is made as the simulated GPU makes it, so that the kit can count it and refuse it.
 */
final class DeviceMemory implements Closeable {
  private static final int CLOSE_ON_EXEC = 1;
  private static final int READ_AND_WRITE = 3;
  private static final int SHARED = 1;
  private static final long MAP_FAILED = -1;

  private final Libc libc;
  private final long address;
  private final long bytes;

  private DeviceMemory(Libc libc, long address, long bytes) {
    this.libc = libc;
    this.address = address;
    this.bytes = bytes;
  }

  static DeviceMemory forFloats(int count) throws IOException {
    Libc libc = Libc.open();
    long bytes = Math.max(1L, count) * Float.BYTES;
    int file = libc.check("memfd_create", GpuObject.DEVICE_MEMORY.fileName(), CLOSE_ON_EXEC);
    try {
      libc.check("ftruncate", file, bytes);
      long address =
          libc.function("mmap")
              .callLong(NativeFunction.NULL, bytes, READ_AND_WRITE, SHARED, file, 0L);
      if (address == MAP_FAILED) {
        throw libc.lastFailure("mmap");
      }
      return new DeviceMemory(libc, address, bytes);
    } finally {
      libc.check("close", file);
    }
  }

  FloatBuffer floats() {
    return new Pointer(address).getByteBuffer(0, bytes).asFloatBuffer();
  }

  @Override
  public void close() throws IOException {
    libc.check("munmap", address, bytes);
  }
}
