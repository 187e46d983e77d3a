package io.github.commskit.agent.internal.trace;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.github.commskit.agent.internal.os.Libc;

/** Reads another process's memory. */
final class ProcessMemory {
  private ProcessMemory() {}

  /** As much of the range as can be read from its start. */
  static byte[] read(int pid, long address, int length) {
    try (Memory copy = new Memory(Math.max(1, length))) {
      long count =
          Libc.process_vm_readv(
              pid,
              new long[] {Pointer.nativeValue(copy), length},
              1,
              new long[] {address, length},
              1,
              0);
      return copy.getByteArray(0, (int) Math.max(0, count));
    }
  }
}
