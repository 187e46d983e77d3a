package io.github.commskit.wire.nccl;

/** Small decimal numbers, without the signs and foreign digits that the JDK's parser takes. */
final class Digits {
  private Digits() {}

  /** Returns -1 unless the text is 1 to 5 ASCII digits. */
  static int parse(String text) {
    if (text.isEmpty() || text.length() > 5) {
      return -1;
    }
    int value = 0;
    for (int i = 0; i < text.length(); i++) {
      char digit = text.charAt(i);
      if (digit < '0' || digit > '9') {
        return -1;
      }
      value = value * 10 + (digit - '0');
    }
    return value;
  }
}
