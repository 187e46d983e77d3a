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
      Map.of("gpu-alloc", List.of("ENOMEM"));

  private static final Map<String, List<String>> BY_CALL =
      Stream.of(OF_SOCKET_CALLS, OF_LIBRARY_CALLS)
          .flatMap(table -> table.entrySet().stream())
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private CallErrors() {}

  /** Refuses a name that is none of the calls; no name stands for all socket calls. */
  static Set<String> calls(List<String> names) {
    for (String name : names) {
      if (!BY_CALL.containsKey(name)) {
        throw new IllegalArgumentException(
            "`" + name + "` is none of the calls " + new TreeSet<>(BY_CALL.keySet()));
      }
    }
    return new TreeSet<>(names.isEmpty() ? OF_SOCKET_CALLS.keySet() : names);
  }

  static String usualAt(String call) {
    return Objects.requireNonNull(BY_CALL.get(call)).get(0);
  }

  /** The error's number; refuses one that the kernel never gives at this call. */
  public static int number(String error, String call) {
    List<String> possible = Objects.requireNonNull(BY_CALL.get(call));
    if (!possible.contains(error)) {
      throw new IllegalArgumentException(
          "a kernel does not fail `" + call + "` with " + error + ", but with one of " + possible);
    }
    return Objects.requireNonNull(NUMBERS.get(error));
  }

  public static List<String> names() {
    return List.copyOf(new TreeSet<>(BY_CALL.keySet()));
  }
}
