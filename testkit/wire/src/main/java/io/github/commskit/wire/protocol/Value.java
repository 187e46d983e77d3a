package io.github.commskit.wire.protocol;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** One value, kept in the form it came in: a stretch of a line, or bytes still to be put in hex. */
final class Value {
  private final byte[] source;
  private final int from;
  private final int to;
  private final boolean binary;

  private Value(byte[] source, int from, int to, boolean binary) {
    this.source = source;
    this.from = from;
    this.to = to;
    this.binary = binary;
  }

  static Value ofText(byte[] line, int from, int to) {
    return new Value(line, from, to, false);
  }

  static Value ofBytes(byte[] bytes) {
    return new Value(bytes, 0, bytes.length, true);
  }

  String text() {
    return binary
        ? Hex.encode(source)
        : new String(source, from, to - from, StandardCharsets.UTF_8);
  }

  byte[] bytes(String key) {
    return binary ? source : Hex.decode(source, from, to, "`" + key + "=`");
  }

  void writeTo(OutputStream out) throws IOException {
    if (binary) {
      Hex.write(source, out);
    } else {
      out.write(source, from, to - from);
    }
  }

  @Override
  public String toString() {
    if (!binary) {
      return Words.excerpt(source, from, to);
    }
    int shown = Words.EXCERPT_BYTES / 2;
    return to <= shown
        ? text()
        : Hex.encode(Arrays.copyOf(source, shown)) + "...(" + 2L * to + " characters)";
  }
}
