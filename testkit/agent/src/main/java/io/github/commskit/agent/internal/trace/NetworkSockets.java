package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.agent.internal.proc.ProcFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Follows a program's network sockets, and names each by its order of making. */
final class NetworkSockets implements CallFamily {
  private static final Set<Long> FAMILIES = Set.of(2L, 10L);

  private final List<String> hostPaths;

  /** By the kernel's name for it. What is no network socket of the stack's has no name. */
  private final Map<String, Optional<Socket>> known = new HashMap<>();

  private final Map<String, Integer> made = new HashMap<>();

  /** {@code name} is such as "socket 2", "accepted socket 1" or "earlier socket 1". */
  private record Socket(String name, boolean isStream) {}

  NetworkSockets(List<String> hostPaths) {
    this.hostPaths = hostPaths;
  }

  @Override
  public Optional<Member> recognise(SystemCall call, Set<String> wanted) {
    boolean isWait = List.of("poll", "select", "epoll_wait").contains(call.name());
    // Sockets get their names in the order of their first use, whatever the rule is about.
    return isWait && !wanted.contains(call.name())
        ? Optional.empty()
        : of(call).map(socket -> new Member(call.name(), socket.name(), socket.isStream()));
  }

  /** The socket that a call makes or works on, or the first that it waits for. */
  private Optional<Socket> of(SystemCall call) {
    if (call.number() == SystemCall.SOCKET) {
      return making(call);
    }
    Optional<Socket> socket =
        call.descriptors().stream()
            .flatMap(descriptor -> at(call.thread(), descriptor).stream())
            .findFirst();
    if (call.name().equals("accept")) {
      call.atEnd(
          result ->
              remember(
                  call,
                  result,
                  () -> socket.map(listener -> new Socket(next("accepted socket"), true))));
    }
    return socket;
  }

  private Optional<Socket> making(SystemCall call) {
    Optional<Socket> socket =
        FAMILIES.contains(call.argument(0) & 0xffff) && !isTheHosts(call)
            ? Optional.of(new Socket(next("socket"), (call.argument(1) & 0xf) == 1))
            : Optional.empty();
    call.atEnd(result -> remember(call, result, () -> socket));
    return socket;
  }

  /**
   * The C library's {@code socket} keeps nothing on the stack, so its caller's address is on top.
   */
  private boolean isTheHosts(SystemCall call) {
    return !hostPaths.isEmpty()
        && new LoadedCode(call.thread().pid())
            .at(call.thread().readLong(call.stackPointer()))
            .filter(code -> hostPaths.stream().anyMatch(code.path()::startsWith))
            .isPresent();
  }

  private void remember(SystemCall call, long descriptor, Supplier<Optional<Socket>> socket) {
    if (descriptor >= 0) {
      known.put(target(call.thread().pid(), (int) descriptor), socket.get());
    }
  }

  private Optional<Socket> at(Tracee thread, int descriptor) {
    int pid = thread.pid();
    String target = target(pid, descriptor);
    if (!target.startsWith("socket:")) {
      return Optional.empty();
    }
    return known.computeIfAbsent(
        target,
        key ->
            Optional.of(Observer.protocol(pid, descriptor))
                .filter(protocol -> protocol.matches("(TCP|UDP).*"))
                .filter(
                    protocol ->
                        hostPaths.isEmpty()
                            || new LoadedCode(pid)
                                .mayBeInTheStacksCode(StackCopy.of(thread), hostPaths))
                .map(protocol -> new Socket(next("earlier socket"), protocol.startsWith("TCP"))));
  }

  private String next(String sort) {
    return sort + " " + made.merge(sort, 1, Integer::sum);
  }

  private static String target(int pid, int descriptor) {
    return ProcFiles.linkIfThere("/proc/" + pid + "/fd/" + descriptor);
  }
}
