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
  private static final int EBADF = 9;

  private final Map<Integer, List<Integer>> held = new ConcurrentHashMap<>();

  int take(int number, List<Integer> pids) throws IOException {
    List<Integer> copies = new ArrayList<>();
    held.put(number, copies);
    try {
      for (int pid : pids) {
        ProcFiles.numbersIn("/proc/" + pid + "/fd").stream()
            .filter(descriptor -> Observer.protocol(pid, descriptor).startsWith("TCP"))
            .forEach(descriptor -> copy(pid, descriptor).ifPresent(copies::add));
      }
    } catch (LastErrorException e) {
      release(number);
      throw new IOException(
          "the kernel refuses pidfd_getfd: " + Libc.strerror(e.getErrorCode()), e);
    }
    return copies.size();
  }

  private static Optional<Integer> copy(int pid, int descriptor) {
    try {
      return Optional.of(Libc.copyDescriptor(pid, descriptor));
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
