package io.github.commskit.stacks.internal.library;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.util.HexFormat;

/** Puts x86-64 code into this process, on a machine that may have no compiler. */
public final class MachineCode {
  private static final long PAGE_BYTES = 4096;
  private static final int READ_WRITE = 3;
  private static final int READ_EXECUTE = 5;
  private static final int PRIVATE_ANONYMOUS = 0x22;

  private MachineCode() {}

  public static boolean isSupported() {
    return System.getProperty("os.arch").equals("amd64");
  }

  /** Zeroed, writable pages, for the life of the process. */
  static Pointer allocate(Libc libc, int pages) throws IOException {
    long address =
        libc.function("mmap")
            .callLong(0L, pages * PAGE_BYTES, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0L);
    if (address == -1) {
      throw libc.lastFailure("mmap");
    }
    return new Pointer(address);
  }

  /** No thread may be running in the pages that this touches. They end up executable. */
  public static void write(Libc libc, long address, String hex) throws IOException {
    byte[] code = HexFormat.of().parseHex(hex);
    long start = address & -PAGE_BYTES;
    long bytes = address + code.length - start;
    libc.check("mprotect", start, bytes, READ_WRITE);
    new Pointer(address).write(0, code, 0, code.length);
    libc.check("mprotect", start, bytes, READ_EXECUTE);
  }
}
