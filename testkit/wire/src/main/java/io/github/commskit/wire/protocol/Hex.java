package io.github.commskit.wire.protocol;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Bytes as hex digits: written in lower case, read in either. */
public final class Hex {
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(StandardCharsets.US_ASCII);
  private static final byte[] VALUES = new byte[256];
  private static final int CHUNK_BYTES = 32 << 10;

  static {
    Arrays.fill(VALUES, (byte) -1);
    for (byte value = 0; value < 16; value++) {
      VALUES[DIGITS[value]] = value;
      VALUES[Character.toUpperCase(DIGITS[value])] = value;
    }
  }

  private Hex() {}

  public static String encode(byte[] bytes) {
    byte[] digits = new byte[2 * bytes.length];
    encode(bytes, 0, bytes.length, digits);
    return new String(digits, StandardCharsets.US_ASCII);
  }

  /** Encodes piece by piece, so that a large value is never held twice. */
  static void write(byte[] bytes, OutputStream out) throws IOException {
    byte[] digits = new byte[2 * Math.min(bytes.length, CHUNK_BYTES)];
    for (int from = 0; from < bytes.length; from += CHUNK_BYTES) {
      int count = Math.min(CHUNK_BYTES, bytes.length - from);
      encode(bytes, from, count, digits);
      out.write(digits, 0, 2 * count);
    }
  }

  private static void encode(byte[] bytes, int from, int count, byte[] digits) {
    for (int i = 0; i < count; i++) {
      digits[2 * i] = DIGITS[(bytes[from + i] >> 4) & 15];
      digits[2 * i + 1] = DIGITS[bytes[from + i] & 15];
    }
  }

  /** Throws {@link MalformedLineException} unless the text is pairs of hex digits. */
  public static byte[] decode(String text) {
    byte[] digits = text.getBytes(StandardCharsets.ISO_8859_1);
    return decode(digits, 0, digits.length, "the value");
  }

  static byte[] decode(byte[] digits, int from, int to, String what) {
    if ((to - from) % 2 != 0) {
      throw new MalformedLineException(what + " has an odd number of hex digits: " + (to - from));
    }
    byte[] bytes = new byte[(to - from) / 2];
    for (int i = 0; i < bytes.length; i++) {
      int at = from + 2 * i;
      int value = VALUES[digits[at] & 0xff] << 4 | VALUES[digits[at + 1] & 0xff];
      if (value < 0) {
        throw new MalformedLineException(
            what
                + " is not hex: it has `"
                + Words.excerpt(digits, at, at + 2)
                + "` at digit "
                + 2 * i);
      }
      bytes[i] = (byte) value;
    }
    return bytes;
  }
}
