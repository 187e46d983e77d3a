package io.github.commskit.wire.nccl;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The cookie of transports and of RAS, which {@code NCCL_SOCKET_MAGIC} overrides. */
public final class SocketMagic {
  public static final String VARIABLE = "NCCL_SOCKET_MAGIC";
  public static final long BUILT_IN = 0x564ab9f2fc4b9d6cL;

  private SocketMagic() {}

  /** Returns the cookie in force under this value of the variable; null stands for unset. */
  public static long effective(@Nullable String value) {
    return value == null ? BUILT_IN : parse(value).orElse(BUILT_IN);
  }

  /** Reads as C's {@code strtoull} does with base 0; empty unless that uses up the whole text. */
  public static OptionalLong parse(String text) {
    int at = 0;
    while (at < text.length() && " \t\n\u000b\f\r".indexOf(text.charAt(at)) >= 0) {
      at++;
    }
    boolean negative = text.startsWith("-", at);
    if (negative || text.startsWith("+", at)) {
      at++;
    }
    int base = text.startsWith("0", at) ? 8 : 10;
    if (text.startsWith("0x", at) || text.startsWith("0X", at)) {
      base = 16;
      at += 2;
    }
    if (at == text.length()) {
      return OptionalLong.empty();
    }
    for (int i = at; i < text.length(); i++) {
      if (text.charAt(i) > 'z' || Character.digit(text.charAt(i), base) < 0) {
        return OptionalLong.empty();
      }
    }
    try {
      long value = Long.parseUnsignedLong(text.substring(at), base);
      return OptionalLong.of(negative ? -value : value);
    } catch (NumberFormatException overflow) {
      return OptionalLong.of(-1L);
    }
  }
}
