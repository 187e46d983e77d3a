package io.github.commskit.stacks.internal.library;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Moves the protocol off descriptors 0 and 1. What native code then prints goes to standard error,
 * so it cannot tear an answer, and code that closes descriptor 0 by mistake cannot end the input.
 */
final class PrivateStreams {
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int O_RDONLY = 0;
  private static final int LINE_BUFFERED = 1;
  private static final int EINTR = 4;
  private static final int BUFFER_BYTES = 64 << 10;

  private final Libc libc;
  private final int input;
  private final int output;

  PrivateStreams(Libc libc) throws IOException {
    this.libc = libc;
    input = libc.check("fcntl", 0, F_DUPFD_CLOEXEC, 3);
    output = libc.check("fcntl", 1, F_DUPFD_CLOEXEC, 3);
    int nothing = libc.check("open", "/dev/null", O_RDONLY);
    libc.check("dup2", nothing, 0);
    libc.check("close", nothing);
    libc.check("dup2", 2, 1);
    // The lines just before a crash are the ones that matter.
    long stdout = new Pointer(libc.address("stdout")).getLong(0);
    libc.check("setvbuf", stdout, NativeFunction.NULL, LINE_BUFFERED, 0L);
  }

  InputStream input() throws IOException {
    NativeFunction read = libc.function("read");
    NativeBuffer buffer = new NativeBuffer(BUFFER_BYTES);
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
          return 0;
        }
        int count = transfer("read", read, input, buffer, Math.min(length, BUFFER_BYTES));
        buffer.read(0, target, offset, count);
        return count == 0 ? -1 : count;
      }
    };
  }

  OutputStream output() throws IOException {
    NativeFunction write = libc.function("write");
    NativeBuffer buffer = new NativeBuffer(BUFFER_BYTES);
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] source, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
          int count = Math.min(length - done, BUFFER_BYTES);
          buffer.write(0, source, offset + done, count);
          done += transfer("write", write, output, buffer, count);
        }
      }
    };
  }

  private int transfer(
      String name, NativeFunction call, int descriptor, NativeBuffer buffer, long bytes)
      throws IOException {
    while (true) {
      long count = call.callLong(descriptor, buffer, bytes);
      if (count >= 0) {
        return (int) count;
      }
      if (Native.getLastError() != EINTR) {
        throw libc.lastFailure(name);
      }
    }
  }
}
