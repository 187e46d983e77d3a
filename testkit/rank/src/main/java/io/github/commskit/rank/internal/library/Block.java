package io.github.commskit.rank.internal.library;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.Closeable;

/** Zeroed native memory. Only {@link #close} frees it, never the garbage collector. */
public final class Block extends Pointer implements Closeable {
  private final long size;

  public Block(long size) {
    super(Native.malloc(Math.max(size, 1)));
    if (peer == 0) {
      throw new OutOfMemoryError("no native memory for " + size + " bytes");
    }
    this.size = size;
    clear(size);
  }

  public static Block of(byte[] bytes) {
    Block block = new Block(bytes.length);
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
