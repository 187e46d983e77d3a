package io.github.commskit.wire.protocol;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Cuts bytes that arrive in pieces into lines, without their LF or CRLF. Not thread-safe. */
public final class LineSplitter {
  public static final int MAX_LINE_BYTES = 64 << 20;

  /** No value can be larger, since a byte takes two hex digits. */
  public static final int MAX_DATA_BYTES = MAX_LINE_BYTES / 2;

  private final int limit;
  private final Deque<byte[]> lines = new ArrayDeque<>();
  private final List<byte[]> pieces = new ArrayList<>();
  private int length;
  private boolean skipping;

  public LineSplitter() {
    this(MAX_LINE_BYTES);
  }

  public LineSplitter(int limit) {
    this.limit = limit;
  }

  /**
   * Takes the next bytes of the stream.
   *
   * @throws MalformedLineException once for a line over the limit, which is dropped; the lines
   *     around it are kept
   */
  public void feed(byte[] bytes, int offset, int count) {
    boolean tooLong = false;
    int end = offset + count;
    int from = offset;
    while (from < end) {
      int to = from;
      while (to < end && bytes[to] != '\n') {
        to++;
      }
      if (!skipping && !append(bytes, from, to)) {
        tooLong = true;
      }
      if (to < end) {
        endLine();
      }
      from = to + 1;
    }
    if (tooLong) {
      throw new MalformedLineException("a line is longer than " + limit + " bytes");
    }
  }

  /** Marks the end of the stream, which also ends a line that has no line feed. */
  public void finish() {
    if (length > 0) {
      endLine();
    }
  }

  /** Removes the oldest whole line. */
  public Optional<byte[]> poll() {
    return Optional.ofNullable(lines.poll());
  }

  private boolean append(byte[] bytes, int from, int to) {
    if (to == from) {
      return true;
    }
    if ((long) length + (to - from) - (bytes[to - 1] == '\r' ? 1 : 0) > limit) {
      pieces.clear();
      length = 0;
      skipping = true;
      return false;
    }
    pieces.add(Arrays.copyOfRange(bytes, from, to));
    length += to - from;
    return true;
  }

  private void endLine() {
    if (!skipping) {
      byte[] last = length == 0 ? new byte[1] : pieces.get(pieces.size() - 1);
      ByteBuffer line = ByteBuffer.allocate(last[last.length - 1] == '\r' ? length - 1 : length);
      for (byte[] piece : pieces) {
        line.put(piece, 0, Math.min(piece.length, line.remaining()));
      }
      lines.add(line.array());
    }
    pieces.clear();
    length = 0;
    skipping = false;
  }
}
