package io.github.commskit.internal.evidence;

import io.github.commskit.internal.ReportFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log that stops growing at a limit, so that no rank can fill the disk, and remembers its tail.
 */
public final class EvidenceFile implements AutoCloseable {
  private static final int MOST_BYTES = 4 << 20;
  private static final int TAIL_BYTES = 4096;
  private static final int TAIL_LINES = 8;
  private static final int TAIL_LINE_LENGTH = 300;

  private final Path path;

  private byte[] tail = new byte[0];
  private @Nullable OutputStream out;
  private @Nullable IOException failure;
  private long written;
  private boolean closed;

  /** The file is made when there is something to write. */
  public EvidenceFile(Path path) {
    this.path = path;
  }

  /** All that was written, also beyond the limit. */
  public synchronized long size() {
    return written;
  }

  public synchronized void write(byte[] bytes) {
    int fresh = Math.min(bytes.length, TAIL_BYTES);
    int old = Math.min(tail.length, TAIL_BYTES - fresh);
    tail =
        ByteBuffer.allocate(old + fresh)
            .put(tail, tail.length - old, old)
            .put(bytes, bytes.length - fresh, fresh)
            .array();
    int room = (int) Math.max(0, Math.min(bytes.length, MOST_BYTES - written));
    written += bytes.length;
    if (room > 0 && !closed) {
      append(bytes, room);
    }
  }

  private void append(byte[] bytes, int count) {
    try {
      if (out == null) {
        out = ReportFiles.open(path);
      }
      out.write(bytes, 0, count);
    } catch (IOException e) {
      failure = failure == null ? e : failure;
    }
  }

  public synchronized List<String> lastLines() {
    List<String> lines =
        new String(tail, StandardCharsets.UTF_8)
            .lines()
            .filter(line -> !line.isBlank())
            .map(
                line ->
                    line.length() > TAIL_LINE_LENGTH
                        ? line.substring(0, TAIL_LINE_LENGTH) + "..."
                        : line)
            .toList();
    return lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
  }

  @Override
  public synchronized void close() throws IOException {
    if (written > MOST_BYTES && !closed) {
      byte[] notice =
          ("\n[cut here; " + written + " bytes were printed in all, the last of them these]\n")
              .getBytes(StandardCharsets.UTF_8);
      append(notice, notice.length);
      append(tail, tail.length);
    }
    closed = true;
    if (out != null) {
      out.close();
    }
    if (failure != null) {
      throw failure;
    }
  }
}
