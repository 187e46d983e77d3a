package io.github.commskit.stacks.internal.library;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.Closeable;

/** Zeroed native memory. Only {@link #close} frees it, never the garbage collector. */
public final class NativeBuffer extends Pointer implements Closeable {
  private final long size;

  public NativeBuffer(long size) {
    super(Native.malloc(Math.max(size, 1)));
    if (peer == 0) {
      throw new OutOfMemoryError("no native memory for " + size + " bytes");
    }
    this.size = size;
    clear(size);
  }

  public static NativeBuffer of(byte[] bytes) {
    NativeBuffer block = new NativeBuffer(bytes.length);
    block.write(0, bytes, 0, bytes.length);
    return block;
  }

  public long address() {
    return peer;
  }

  public long size() {
    return size;
  }

  public byte[] bytes() {
    return getByteArray(0, Math.toIntExact(size));
  }

  @Override
  public void close() {
    Native.free(peer);
    peer = 0;
  }
}
