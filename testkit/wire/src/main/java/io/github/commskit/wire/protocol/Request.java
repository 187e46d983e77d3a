package io.github.commskit.wire.protocol;

import java.io.IOException;
import java.io.OutputStream;
import java.util.OptionalLong;

/** A line from the kit to a rank: {@code NUMBER VERB key=value ...}. */
public record Request(long number, String verb, Fields fields) {
  /**
   * Reads a line, which the result goes on referring to.
   *
   * @throws MalformedLineException if it is no request
   */
  public static Request parse(byte[] line) {
    Words words = new Words(line, 0);
    return new Request(words.nextNumber(), words.nextWord("verb"), words.remainingFields());
  }

  /** The number that a line starts with, so that even a malformed request can be answered. */
  public static OptionalLong numberOf(byte[] line) {
    try {
      return OptionalLong.of(new Words(line, 0).nextNumber());
    } catch (MalformedLineException e) {
      return OptionalLong.empty();
    }
  }

  /** Writes the line in several pieces, so give it a buffered stream, and flushes. */
  public void writeTo(OutputStream out) throws IOException {
    fields.writeLine(number + " " + verb, out);
  }

  /** The line for a transcript: long values are cut short. */
  @Override
  public String toString() {
    return number + " " + verb + fields;
  }
}
