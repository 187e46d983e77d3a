package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import com.sun.jna.Memory;
import java.util.Arrays;
import java.util.function.Consumer;

/** The agent's end of a pipe to a child. */
public record Pipe(int descriptor) implements AutoCloseable {
  private static final int CAPACITY = 65536;

  /** Hands on all that arrives, until the other end closes. */
  public void drain(Consumer<byte[]> sink) {
    try (Memory buffer = new Memory(CAPACITY)) {
      for (int count = read(buffer); count > 0; count = read(buffer)) {
        sink.accept(buffer.getByteArray(0, count));
      }
    }
  }

  private int read(Memory buffer) {
    while (true) {
      try {
        return (int) Libc.read(descriptor, buffer, CAPACITY);
      } catch (LastErrorException e) {
        if (e.getErrorCode() != Libc.EINTR) {
          return 0;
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
