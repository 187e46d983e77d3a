package io.github.commskit.stacks.internal.library;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import net.fornwall.jelf.BackingFile;
import net.fornwall.jelf.ElfException;

/**
 * A file for jelf, read a page at a time: a library with device code can have gigabytes. It holds
 * no descriptor, and a mapping would add a tenth to a rank's start.
 */
final class PagedFile implements BackingFile {
  private final File file;
  private final long size;
  private final byte[] page = new byte[32 << 10];
  private long pageStart = -1;
  private long position;

  PagedFile(File file) {
    this.file = file;
    size = file.length();
  }

  long size() {
    return size;
  }

  /** Four bytes, little-endian. The position stays. */
  int intAt(long offset) {
    long before = position;
    position = offset;
    int value = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      value |= readUnsignedByte() << shift;
    }
    position = before;
    return value;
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
    long start = position & -page.length;
    if (start != pageStart) {
      fill(page, start, (int) Math.min(page.length, size - start));
      pageStart = start;
    }
    return (short) (page[(int) (position++ - start)] & 0xff);
  }

  @Override
  public int read(byte[] target) {
    require(target.length);
    fill(target, position, target.length);
    position += target.length;
    return target.length;
  }

  private void fill(byte[] target, long offset, int bytes) {
    try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
      in.seek(offset);
      in.readFully(target, 0, bytes);
    } catch (IOException e) {
      throw new ElfException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  private void require(int bytes) {
    if (position < 0 || position > size - bytes) {
      throw new ElfException("offset " + position + " is outside the file");
    }
  }
}
