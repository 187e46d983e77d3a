package io.github.commskit.wire.protocol;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Reads a stream's lines, up to the protocol's limit. Not thread-safe. */
public final class LineReader {
  private final InputStream in;
  private final LineSplitter splitter = new LineSplitter();
  private final byte[] buffer = new byte[64 << 10];

  public LineReader(InputStream in) {
    this.in = in;
  }

  /**
   * Waits for the next line, and returns nothing at the end of the stream.
   *
   * @throws MalformedLineException for a line over the limit; reading can go on
   */
  public Optional<byte[]> next() throws IOException {
    Optional<byte[]> line = splitter.poll();
    while (line.isEmpty()) {
      int count = in.read(buffer);
      if (count < 0) {
        splitter.finish();
        return splitter.poll();
      }
      splitter.feed(buffer, 0, count);
      line = splitter.poll();
    }
    return line;
  }
}
