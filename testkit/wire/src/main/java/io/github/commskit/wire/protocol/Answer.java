package io.github.commskit.wire.protocol;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;

/**
 * A line from a rank to the kit: {@code @comms NUMBER STATUS ...}.
 *
 * @param fields what follows {@code ok}
 * @param text what follows any other status
 */
public record Answer(long number, Status status, Fields fields, String text) {
  public static final String MARKER = "@comms ";

  public static Answer ok(long number, Fields fields) {
    return new Answer(number, Status.OK, fields, "");
  }

  public static Answer error(long number, String text) {
    return new Answer(number, Status.ERROR, Fields.NONE, text);
  }

  public static Answer unsupported(long number, String text) {
    return new Answer(number, Status.UNSUPPORTED, Fields.NONE, text);
  }

  public static Answer pending(long number) {
    return new Answer(number, Status.PENDING, Fields.NONE, "");
  }

  /** Where the marker starts, or -1. What comes before it is the rank's log. */
  public static int markerIndex(byte[] line) {
    for (int at = 0; at + MARKER.length() <= line.length; at++) {
      int matched = 0;
      while (matched < MARKER.length() && line[at + matched] == MARKER.charAt(matched)) {
        matched++;
      }
      if (matched == MARKER.length()) {
        return at;
      }
    }
    return -1;
  }

  /**
   * Reads a line of a rank's output, which the result goes on referring to.
   *
   * @return nothing for a line of the rank's log
   * @throws MalformedLineException if the marker is not followed by an answer
   */
  public static Optional<Answer> find(byte[] line) {
    int marker = markerIndex(line);
    if (marker < 0) {
      return Optional.empty();
    }
    Words words = new Words(line, marker + MARKER.length());
    long number = words.nextNumber();
    Status status = Status.parse(words.nextWord("status"));
    return Optional.of(
        status == Status.OK
            ? ok(number, words.remainingFields())
            : new Answer(number, status, Fields.NONE, words.remainingText()));
  }

  /** Writes the line in several pieces, so give it a buffered stream, and flushes. */
  public void writeTo(OutputStream out) throws IOException {
    fields.writeLine(head(), out);
  }

  private String head() {
    String oneLine = text.replace('\r', ' ').replace('\n', ' ');
    return MARKER + number + " " + status.word() + (text.isEmpty() ? "" : " " + oneLine);
  }

  /** The line for a transcript: long values are cut short. */
  @Override
  public String toString() {
    return head() + fields;
  }
}
