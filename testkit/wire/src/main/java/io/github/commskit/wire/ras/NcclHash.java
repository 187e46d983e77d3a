package io.github.commskit.wire.ras;

import io.github.commskit.wire.nccl.Frames;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The 64-bit hash by which NCCL compares lists and names a communicator. */
public final class NcclHash {
  private NcclHash() {}

  public static long of(byte[] bytes) {
    ByteBuffer words = Frames.wrap(Arrays.copyOf(bytes, RasCodec.alignTo8(bytes.length)));
    long sum = 1L ^ bytes.length;
    long carry = 1;
    while (words.hasRemaining()) {
      sum += carry;
      carry = stir(carry ^ sum, 32, 0x485cd6311b599e79L);
      sum = stir(sum, 31, 0x9de62bbc8cef3ce3L) + words.getLong();
    }
    return stir(stir(sum, 31, 0xbac3bd562846de6bL) + carry, 32, 0x995a187a14e7b445L);
  }

  private static long stir(long value, int shift, long multiplier) {
    return (value ^ (value >>> shift)) * multiplier;
  }
}
