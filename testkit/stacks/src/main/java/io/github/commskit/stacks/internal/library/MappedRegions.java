package io.github.commskit.stacks.internal.library;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import net.fornwall.jelf.BackingFile;
import net.fornwall.jelf.ElfException;

/** A file for jelf, mapped in regions: a library with device code can exceed one buffer's 2 GiB. */
final class MappedRegions implements BackingFile {
  private static final int REGION_BYTES = 1 << 30;

  private final ByteBuffer[] regions;
  private final long size;
  private long position;

  MappedRegions(FileChannel channel) throws IOException {
    size = channel.size();
    regions = new ByteBuffer[(int) (size / REGION_BYTES) + 1];
    for (int i = 0; i < regions.length; i++) {
      long start = (long) i * REGION_BYTES;
      regions[i] =
          channel.map(FileChannel.MapMode.READ_ONLY, start, Math.min(REGION_BYTES, size - start));
    }
  }

  /** The first four bytes, big-endian. */
  int firstInt() {
    return regions[0].getInt(0);
  }

  @Override
  public void seek(long offset) {
    position = offset;
  }

  @Override
  public void skip(int bytes) {
    position += bytes;
  }

  @Override
  public short readUnsignedByte() {
    require(1);
    byte value = regions[(int) (position / REGION_BYTES)].get((int) (position % REGION_BYTES));
    position++;
    return (short) (value & 0xff);
  }

  @Override
  public int read(byte[] target) {
    require(target.length);
    for (int done = 0; done < target.length; ) {
      int offset = (int) (position % REGION_BYTES);
      int count = Math.min(target.length - done, REGION_BYTES - offset);
      regions[(int) (position / REGION_BYTES)].get(offset, target, done, count);
      position += count;
      done += count;
    }
    return target.length;
  }

  private void require(int bytes) {
    if (position < 0 || position > size - bytes) {
      throw new ElfException("offset " + position + " is outside the file");
    }
  }
}
