package io.github.commskit.wire;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded values for property tests. */
public final class Arbitrary {
  private final Random random;

  public Arbitrary(long seed) {
    random = new Random(seed);
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  public boolean flag() {
    return random.nextBoolean();
  }

  /** Of any magnitude and either sign. */
  public int integer() {
    return random.nextInt() >> below(Integer.SIZE);
  }

  public long number() {
    return random.nextLong() >> below(Long.SIZE);
  }

  public byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  public <T> List<T> upTo(int most, Supplier<T> item) {
    return Stream.generate(item).limit(below(most + 1)).toList();
  }

  public InetSocketAddress address() {
    try {
      return new InetSocketAddress(InetAddress.getByAddress(bytes(flag() ? 4 : 16)), below(65536));
    } catch (UnknownHostException impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** A copy with one byte changed, and half the time with another length. */
  public byte[] damaged(byte[] valid) {
    byte[] bytes = valid.clone();
    bytes[below(bytes.length)] ^= (byte) (1 + below(255));
    return flag() ? bytes : Arrays.copyOf(bytes, below(bytes.length + 8));
  }
}
