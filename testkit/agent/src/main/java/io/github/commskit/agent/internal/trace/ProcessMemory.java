package io.github.commskit.agent.internal.trace;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.github.commskit.agent.internal.os.Libc;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Arrays;
import java.util.Set;

/**
 * Reads and writes another process's memory. A pod's seccomp filter may refuse the calls for that,
 * and then {@code /proc/PID/mem} serves, which is slower.
 */
final class ProcessMemory {
  /** EPERM and ENOSYS. */
  private static final Set<Integer> FILTERED = Set.of(1, 38);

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
      return isFiltered(count)
          ? readFile(pid, address, length)
          : copy.getByteArray(0, (int) Math.max(0, count));
    }
  }

  static boolean write(int pid, long address, byte[] bytes) {
    try (Memory copy = new Memory(bytes.length)) {
      copy.write(0, bytes, 0, bytes.length);
      long count =
          Libc.process_vm_writev(
              pid,
              new long[] {Pointer.nativeValue(copy), bytes.length},
              1,
              new long[] {address, bytes.length},
              1,
              0);
      return isFiltered(count) ? writeFile(pid, address, bytes) : count == bytes.length;
    }
  }

  private static boolean isFiltered(long result) {
    return result < 0 && FILTERED.contains(Native.getLastError());
  }

  private static byte[] readFile(int pid, long address, int length) {
    try (RandomAccessFile memory = new RandomAccessFile("/proc/" + pid + "/mem", "r")) {
      byte[] bytes = new byte[length];
      memory.seek(address);
      return Arrays.copyOf(bytes, Math.max(0, memory.read(bytes)));
    } catch (IOException unmapped) {
      return new byte[0];
    }
  }

  private static boolean writeFile(int pid, long address, byte[] bytes) {
    try (RandomAccessFile memory = new RandomAccessFile("/proc/" + pid + "/mem", "rw")) {
      memory.seek(address);
      memory.write(bytes);
      return true;
    } catch (IOException unmapped) {
      return false;
    }
  }
}
