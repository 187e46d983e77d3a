package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import java.util.Arrays;
import java.util.function.Consumer;

/** The agent's end of a pipe to a child. */
public record Pipe(int descriptor) implements AutoCloseable {
  private static final int CAPACITY = 65536;

  /** Hands on all that arrives, until the other end closes. */
  public void drain(Consumer<byte[]> sink) {
    byte[] buffer = new byte[CAPACITY];
    while (true) {
      try {
        int count = (int) Libc.read(descriptor, buffer, buffer.length);
        if (count == 0) {
          return;
        }
        sink.accept(Arrays.copyOf(buffer, count));
      } catch (LastErrorException e) {
        if (e.getErrorCode() != Libc.EINTR) {
          return;
        }
      }
    }
  }

  /** Writes all of it, unless the child has closed its end. */
  public void write(byte[] bytes) {
    int done = 0;
    while (done < bytes.length) {
      byte[] piece = Arrays.copyOfRange(bytes, done, Math.min(bytes.length, done + CAPACITY));
      try {
        done += (int) Libc.write(descriptor, piece, piece.length);
      } catch (LastErrorException e) {
        if (e.getErrorCode() != Libc.EINTR) {
          return;
        }
      }
    }
  }

  @Override
  public void close() {
    Libc.close(descriptor);
  }
}
