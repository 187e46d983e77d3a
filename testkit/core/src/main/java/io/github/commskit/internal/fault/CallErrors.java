package io.github.commskit.internal.fault;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The errors that the kernel can give at each call, with the socket left as it was. */
public final class CallErrors {
  private static final Map<String, Integer> NUMBERS =
      Map.ofEntries(
          Map.entry("EPERM", 1),
          Map.entry("EINTR", 4),
          Map.entry("EIO", 5),
          Map.entry("EFAULT", 14),
          Map.entry("ENODEV", 19),
          Map.entry("EAGAIN", 11),
          Map.entry("ENOMEM", 12),
          Map.entry("EACCES", 13),
          Map.entry("ENFILE", 23),
          Map.entry("EMFILE", 24),
          Map.entry("EPROTO", 71),
          Map.entry("ENOPROTOOPT", 92),
          Map.entry("EAFNOSUPPORT", 97),
          Map.entry("EADDRINUSE", 98),
          Map.entry("EADDRNOTAVAIL", 99),
          Map.entry("ENETDOWN", 100),
          Map.entry("ENETUNREACH", 101),
          Map.entry("ECONNABORTED", 103),
          Map.entry("ECONNRESET", 104),
          Map.entry("ENOBUFS", 105),
          Map.entry("ENOTCONN", 107),
          Map.entry("ETIMEDOUT", 110),
          Map.entry("ECONNREFUSED", 111),
          Map.entry("EHOSTUNREACH", 113));

  /** The first of each is the one for a shortage. */
  private static final Map<String, List<String>> OF_SOCKET_CALLS =
      Map.ofEntries(
          Map.entry(
              "socket", List.of("EMFILE", "ENFILE", "ENOBUFS", "ENOMEM", "EACCES", "EAFNOSUPPORT")),
          Map.entry("setsockopt", List.of("ENOBUFS", "ENOMEM", "ENOPROTOOPT", "EACCES")),
          Map.entry("bind", List.of("EADDRINUSE", "EADDRNOTAVAIL", "EACCES", "ENOMEM")),
          Map.entry("listen", List.of("EADDRINUSE", "EACCES")),
          Map.entry("getsockname", List.of("ENOBUFS", "EACCES")),
          Map.entry("getpeername", List.of("ENOBUFS", "ENOTCONN", "EACCES")),
          Map.entry(
              "connect",
              List.of(
                  "EADDRNOTAVAIL",
                  "ENETUNREACH",
                  "EHOSTUNREACH",
                  "ECONNREFUSED",
                  "ETIMEDOUT",
                  "EAGAIN",
                  "EACCES",
                  "EPERM",
                  "ENOBUFS")),
          Map.entry(
              "accept",
              List.of(
                  "EMFILE",
                  "ENFILE",
                  "ENOBUFS",
                  "ENOMEM",
                  "ECONNABORTED",
                  "EPROTO",
                  "EPERM",
                  "ENETDOWN",
                  "EHOSTUNREACH",
                  "EINTR")),
          Map.entry(
              "send",
              List.of("ENOBUFS", "ENOMEM", "ECONNRESET", "ETIMEDOUT", "EHOSTUNREACH", "EINTR")),
          Map.entry("recv", List.of("ENOMEM", "ECONNRESET", "ETIMEDOUT", "EHOSTUNREACH", "EINTR")),
          Map.entry("poll", List.of("ENOMEM", "EINTR")),
          Map.entry("select", List.of("ENOMEM", "EINTR")),
          Map.entry("epoll_wait", List.of("EINTR")));

  /** Functions of libraries, each with the errors of the system call that it stands or falls by. */
  private static final Map<String, List<String>> OF_LIBRARY_CALLS =
      Map.of("gpu-alloc", List.of("ENOMEM"), "ibv_post_send", List.of());

  /** A card that has failed or was removed gives EIO. */
  private static final Map<String, List<String>> OF_RDMA_CALLS =
      Map.ofEntries(
          Map.entry("ibv_alloc_pd", List.of("ENOMEM", "EIO")),
          Map.entry("ibv_reg_mr", List.of("ENOMEM", "EFAULT", "EPERM", "EIO")),
          Map.entry("ibv_create_comp_channel", List.of("EMFILE", "ENOMEM", "EIO")),
          Map.entry("ibv_create_cq", List.of("ENOMEM", "EIO")),
          Map.entry("ibv_create_qp", List.of("ENOMEM", "EIO")),
          Map.entry("ibv_create_srq", List.of("ENOMEM", "EIO")),
          Map.entry("ibv_create_ah", List.of("ENOMEM", "EIO")),
          Map.entry("ibv_modify_qp", List.of("ENOMEM", "ETIMEDOUT", "ENETUNREACH", "EIO")),
          Map.entry("rdma_create_id", List.of("ENOMEM")),
          Map.entry("rdma_bind_addr", List.of("EADDRINUSE", "EADDRNOTAVAIL", "ENODEV", "ENOMEM")),
          Map.entry("rdma_listen", List.of("EADDRINUSE", "ENOMEM")),
          Map.entry("rdma_resolve_addr", List.of("ENOMEM", "EADDRNOTAVAIL", "ENODEV")),
          Map.entry("rdma_resolve_route", List.of("ENOMEM")),
          Map.entry("rdma_connect", List.of("ENOMEM")),
          Map.entry("rdma_accept", List.of("ENOMEM")));

  private static final Map<String, Set<String>> GROUPS =
      Map.of("sockets", OF_SOCKET_CALLS.keySet(), "verbs", OF_RDMA_CALLS.keySet());

  private static final Map<String, List<String>> BY_CALL =
      Stream.of(OF_SOCKET_CALLS, OF_LIBRARY_CALLS, OF_RDMA_CALLS)
          .flatMap(table -> table.entrySet().stream())
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private CallErrors() {}

  /** Refuses a name that is none of the calls; no name stands for all socket calls. */
  public static Set<String> calls(List<String> names) {
    Set<String> calls = new TreeSet<>();
    for (String name : names.isEmpty() ? List.of("sockets") : names) {
      if (!names().contains(name)) {
        throw new IllegalArgumentException("`" + name + "` is none of the calls " + names());
      }
      calls.addAll(GROUPS.getOrDefault(name, Set.of(name)));
    }
    return calls;
  }

  /** Such as "bind, listen" or "verbs calls". */
  static String describe(Set<String> calls) {
    return calls.equals(OF_SOCKET_CALLS.keySet())
        ? "socket calls"
        : calls.equals(OF_RDMA_CALLS.keySet()) ? "verbs calls" : String.join(", ", calls);
  }

  public static String usualAt(String call) {
    return possibleAt(call).get(0);
  }

  private static List<String> possibleAt(String call) {
    List<String> possible = Objects.requireNonNull(BY_CALL.get(call));
    if (possible.isEmpty()) {
      throw new IllegalArgumentException(
          "`"
              + call
              + "` does not reach the kernel with a real card, so it can be held or recorded, and"
              + " not failed");
    }
    return possible;
  }

  /** The error's number; refuses one that the kernel never gives at this call. */
  public static int number(String error, String call) {
    List<String> possible = possibleAt(call);
    if (!possible.contains(error)) {
      throw new IllegalArgumentException(
          "a kernel does not fail `" + call + "` with " + error + ", but with one of " + possible);
    }
    return Objects.requireNonNull(NUMBERS.get(error));
  }

  public static List<String> names() {
    return Stream.concat(BY_CALL.keySet().stream(), GROUPS.keySet().stream()).sorted().toList();
  }
}
