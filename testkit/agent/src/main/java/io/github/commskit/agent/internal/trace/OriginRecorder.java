package io.github.commskit.agent.internal.trace;

import io.github.commskit.wire.agent.ProcessDump;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Keeps the stack that made each descriptor, thread, shared mapping and RDMA object. */
final class OriginRecorder implements Hook {
  /**
   * open, dup, dup2, socket, accept, creat, epoll_create, openat, timerfd_create, eventfd, accept4,
   * signalfd4, eventfd2, epoll_create1, dup3, inotify_init1, memfd_create, io_uring_setup,
   * pidfd_open and openat2.
   */
  private static final Set<Integer> GIVE_A_DESCRIPTOR =
      Set.of(
          2, 32, 33, 41, 43, 85, 213, 257, 283, 284, 288, 289, 290, 291, 292, 294, 319, 425, 434,
          437);

  /** pipe, pipe2 and socketpair, each with the argument that points to its two descriptors. */
  private static final Map<Integer, Integer> GIVE_TWO = Map.of(22, 0, 293, 0, 53, 3);

  /** clone, fork, vfork and clone3. */
  private static final Set<Integer> GIVE_A_THREAD = Set.of(56, 57, 58, 435);

  private static final Set<Long> DUPLICATING = Set.of(0L, 1030L);
  private static final int MAP_SHARED = 1;
  private static final int MOST_ORIGINS = 400;
  private static final int MOST_OF_A_SORT = 4;

  /** The latest ones, since a number's last origin is that of what has it now. */
  private final Map<String, StackCopy> origins = new LinkedHashMap<>();

  @Override
  public void onCall(SystemCall call) {
    int number = call.number();
    if (GIVE_A_DESCRIPTOR.contains(number)
        || (number == SystemCall.FCNTL && DUPLICATING.contains(call.argument(1)))) {
      keep(call, result -> List.of("fd " + result));
    } else if (GIVE_TWO.containsKey(number)) {
      keep(
          call,
          result -> {
            long both = call.thread().readLong(call.argument(GIVE_TWO.getOrDefault(number, 0)));
            return List.of("fd " + (int) both, "fd " + (both >>> 32));
          });
    } else if (GIVE_A_THREAD.contains(number)) {
      // The C library has no unwinding information for the instructions after a clone.
      StackCopy before = StackCopy.of(call.thread());
      call.atEnd(result -> put(before, "task " + result));
    } else if (number == SystemCall.MMAP && (call.argument(3) & MAP_SHARED) != 0) {
      keep(call, result -> List.of("mapping " + result));
    } else if (number == SystemCall.CLOSE) {
      forget(call.thread().pid() + " fd " + (int) call.argument(0));
      forgetObjectsOf(call.thread().pid(), (int) call.argument(0));
    } else {
      RdmaCommand.of(call).filter(command -> !command.table().isEmpty()).ifPresent(this::follow);
    }
  }

  /**
   * The kernel lists RDMA objects under numbers that their process never sees, so they are told
   * apart by table alone.
   */
  private void follow(RdmaCommand command) {
    SystemCall call = command.call();
    Supplier<List<String>> names =
        () ->
            command.handle().stream()
                .mapToObj(
                    handle ->
                        command.table()
                            + " "
                            + handle
                            + (command.table().equals("cm_id")
                                ? ""
                                : " of fd " + (int) call.argument(0)))
                .toList();
    if (command.destroys()) {
      call.atEnd(
          result ->
              names.get().stream()
                  .filter(name -> result >= 0)
                  .forEach(name -> forget(call.thread().pid() + " " + name)));
    } else {
      keep(call, result -> names.get());
    }
  }

  private void keep(SystemCall call, LongFunction<List<String>> things) {
    call.atEnd(
        result -> {
          if (result >= 0) {
            StackCopy copy = StackCopy.of(call.thread());
            things.apply(result).forEach(thing -> put(copy, thing));
          }
        });
  }

  private synchronized void put(StackCopy copy, String thing) {
    String key = thing.startsWith("task") ? thing : copy.pid() + " " + thing;
    origins.remove(key);
    origins.put(key, copy);
    if (origins.size() > MOST_ORIGINS) {
      origins.remove(origins.keySet().iterator().next());
    }
  }

  private synchronized void forgetObjectsOf(int pid, int descriptor) {
    origins
        .keySet()
        .removeIf(key -> key.startsWith(pid + " ") && key.endsWith(" of fd " + descriptor));
  }

  private synchronized void forget(String key) {
    origins.remove(key);
  }

  /**
   * A thing with no number, such as "qp", stands for the latest few of its sort that are still
   * there.
   */
  synchronized List<ProcessDump> dump(int pid, String thing) {
    String key = thing.startsWith("task") ? thing : pid + " " + thing;
    List<StackCopy> copies =
        origins.entrySet().stream()
            .filter(origin -> (origin.getKey() + " ").startsWith(key + " "))
            .map(Map.Entry::getValue)
            .toList();
    return copies.stream()
        .skip(Math.max(0, copies.size() - MOST_OF_A_SORT))
        .map(copy -> new LoadedCode(copy.pid()).dump(0, List.of(copy), each -> false))
        .toList();
  }
}
