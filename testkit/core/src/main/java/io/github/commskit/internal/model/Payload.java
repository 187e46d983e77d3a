package io.github.commskit.internal.model;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Seeded bytes. They are made on need, since a dry run needs none. */
record Payload(long seed, int size) {
  byte[] bytes() {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** The sums, as floats, of whole numbers that are small enough to be added in any order. */
  static byte[] sumOf(Collection<Payload> parts) {
    float[] sums = new float[Math.max(1, parts.iterator().next().size() / Float.BYTES)];
    for (Payload part : parts) {
      byte[] values = new Payload(part.seed(), sums.length).bytes();
      for (int index = 0; index < sums.length; index++) {
        // Never 0, which would hide a rank that is left out.
        sums[index] += values[index] | 1;
      }
    }
    ByteBuffer floats =
        ByteBuffer.allocate(sums.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    floats.asFloatBuffer().put(sums);
    return floats.array();
  }

  static byte[] joined(Stream<Payload> parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    parts.forEach(part -> all.writeBytes(part.bytes()));
    return all.toByteArray();
  }

  /** As the batches of the rank protocol have them. */
  static byte[] framed(List<Payload> messages) {
    ByteBuffer frames =
        ByteBuffer.allocate(
                messages.stream().mapToInt(message -> Integer.BYTES + message.size()).sum())
            .order(ByteOrder.LITTLE_ENDIAN);
    messages.forEach(message -> frames.putInt(message.size()).put(message.bytes()));
    return frames.array();
  }

  /** Says how they differ, if they do. */
  static Optional<String> difference(byte[] got, byte[] right) {
    int at = Arrays.mismatch(got, right);
    return at < 0
        ? Optional.empty()
        : Optional.of(
            got.length == right.length
                ? "byte " + at + " of " + right.length + " differs"
                : got.length + " bytes, where " + right.length + " are right");
  }
}
