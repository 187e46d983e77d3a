package io.github.commskit.agent.internal;

import com.sun.jna.LastErrorException;
import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.agent.internal.proc.ProcFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Holds copies of a program's sockets, as a child that it had forked would. */
final class SocketCopies {
  private static final int PIDFD_OPEN = 434;
  private static final int PIDFD_GETFD = 438;
  private static final int EBADF = 9;

  private final Map<Integer, List<Integer>> held = new ConcurrentHashMap<>();

  int take(int number, List<Integer> pids) throws IOException {
    List<Integer> copies = new ArrayList<>();
    held.put(number, copies);
    try {
      for (int pid : pids) {
        int process = (int) Libc.syscall(PIDFD_OPEN, pid, 0, 0);
        try {
          ProcFiles.numbersIn("/proc/" + pid + "/fd").stream()
              .filter(descriptor -> Observer.protocol(pid, descriptor).startsWith("TCP"))
              .forEach(descriptor -> copy(process, descriptor).ifPresent(copies::add));
        } finally {
          Libc.close(process);
        }
      }
    } catch (LastErrorException e) {
      release(number);
      throw new IOException(
          "the kernel refuses pidfd_getfd: " + Libc.strerror(e.getErrorCode()), e);
    }
    return copies.size();
  }

  private static Optional<Integer> copy(int process, int descriptor) {
    try {
      return Optional.of((int) Libc.syscall(PIDFD_GETFD, process, descriptor, 0));
    } catch (LastErrorException e) {
      if (e.getErrorCode() != EBADF) {
        throw e;
      }
      return Optional.empty();
    }
  }

  boolean release(int number) {
    Optional<List<Integer>> copies = Optional.ofNullable(held.remove(number));
    copies.ifPresent(descriptors -> descriptors.forEach(Libc::close));
    return copies.isPresent();
  }
}
