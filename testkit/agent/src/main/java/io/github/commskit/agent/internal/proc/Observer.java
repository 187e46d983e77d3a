package io.github.commskit.agent.internal.proc;

import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.Part;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.Observation.Task;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads what processes hold. */
public final class Observer {
  private static final String SOCKET_PREFIX = "socket:[";
  private static final Set<Part> PARTS_WITH_THREADS =
      Set.of(Part.THREADS, Part.SCHEDULING, Part.WAIT_CHANNELS);

  /** The file in {@code /proc/PID/net} that lists the sockets of each protocol. */
  private static final Map<String, String> TABLES =
      Map.of(
          "TCP",
          "tcp",
          "TCPv6",
          "tcp6",
          "UDP",
          "udp",
          "UDPv6",
          "udp6",
          "UNIX",
          "unix",
          "UNIX-STREAM",
          "unix");

  private final Map<Integer, Optional<SocketDiagnostics>> diagnostics = new ConcurrentHashMap<>();

  /** Throws if a living process does not let the agent look, so that no count is silently 0. */
  public Observation observe(int anchor, List<Integer> pids, Set<Part> parts) throws IOException {
    List<ProcessState> processes = new ArrayList<>();
    for (int pid : pids) {
      Optional<Stat> stat = Stat.read("/proc/" + pid);
      if (stat.isPresent()) {
        MemoryUse memory = MemoryUse.of(pid);
        processes.add(
            new ProcessState(
                stat.get().toTask(),
                descriptors(anchor, pid, parts),
                Collections.disjoint(parts, PARTS_WITH_THREADS) ? List.of() : threads(pid, parts),
                parts.contains(Part.SHARED_MAPPINGS)
                    ? Mappings.of(pid, permissions -> permissions.endsWith("s"))
                    : List.of(),
                memory.residentBytes(),
                memory.privateBytes()));
      }
    }
    return new Observation(processes);
  }

  public static Command.Activity activity(
      boolean awaitsInput, List<Integer> pids, Command.@Nullable Activity earlier)
      throws IOException {
    Map<Integer, Long> running = running(pids);
    long cpuNanos = pids.stream().mapToLong(Libc::cpuNanos).sum();
    if (!awaitsInput
        && running.isEmpty()
        && earlier != null
        && !earlier.busy()
        && cpuNanos > 0
        && cpuNanos == earlier.cpuNanos()) {
      return earlier;
    }
    int descriptors = 0;
    long pageFaults = 0;
    long cpuTicks = 0;
    for (int pid : pids) {
      descriptors = 31 * descriptors + List.copyOf(targets(pid).values()).hashCode();
      Optional<Stat> stat = Stat.read("/proc/" + pid);
      if (stat.isPresent()) {
        pageFaults += stat.get().usage().pageFaults();
        cpuTicks += stat.get().usage().cpuTicks();
      }
    }
    return new Command.Activity(awaitsInput, running, descriptors, pageFaults, cpuTicks, cpuNanos);
  }

  public static long runDelay(int pid) {
    return threads(pid, Set.of(Part.SCHEDULING)).stream()
        .mapToLong(thread -> thread.usage().delayNanos())
        .max()
        .orElse(0);
  }

  private static Map<Integer, Long> running(List<Integer> pids) {
    Map<Integer, Long> ticks = new HashMap<>();
    for (int pid : pids) {
      for (Task thread : threads(pid, Set.of())) {
        if ("RDt".indexOf(thread.state()) >= 0) {
          ticks.put(thread.id(), thread.usage().cpuTicks());
        }
      }
    }
    return ticks;
  }

  /** The kernel's name of the protocol of a process's socket; empty for another descriptor. */
  public static String protocol(int pid, int descriptor) {
    byte[] name = new byte[32];
    long length =
        Libc.getxattr(
            "/proc/" + pid + "/fd/" + descriptor, "system.sockprotoname", name, name.length);
    return length <= 0 ? "" : new String(name, 0, (int) length - 1, StandardCharsets.US_ASCII);
  }

  /** The state of one of a process's TCP or UDP sockets. */
  public Optional<SocketState> socket(int anchor, int pid, int descriptor) {
    String table = TABLES.get(protocol(pid, descriptor));
    String target = ProcFiles.linkIfThere("/proc/" + pid + "/fd/" + descriptor);
    try {
      return table == null || !target.startsWith(SOCKET_PREFIX)
          ? Optional.empty()
          : states(anchor, pid, table, Set.of(inode(target)), true).values().stream().findFirst();
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  private List<Descriptor> descriptors(int anchor, int pid, Set<Part> parts) throws IOException {
    Map<Integer, String> targets = targets(pid);
    Map<Integer, String> protocols = new HashMap<>();
    Map<String, Set<String>> inodesByTable = new HashMap<>();
    targets.forEach(
        (number, target) -> {
          if (target.startsWith(SOCKET_PREFIX)) {
            String protocol = protocol(pid, number);
            protocols.put(number, protocol);
            inodesByTable
                .computeIfAbsent(TABLES.getOrDefault(protocol, ""), table -> new HashSet<>())
                .add(inode(target));
          }
        });
    inodesByTable.remove("");
    Map<String, SocketState> sockets = new HashMap<>();
    for (Map.Entry<String, Set<String>> table : inodesByTable.entrySet()) {
      if (parts.contains(Part.SOCKETS)
          || (parts.contains(Part.LISTENERS) && table.getKey().startsWith("tcp"))) {
        sockets.putAll(
            states(anchor, pid, table.getKey(), table.getValue(), parts.contains(Part.SOCKETS)));
      }
    }
    List<Descriptor> descriptors = new ArrayList<>();
    targets.forEach(
        (number, target) ->
            descriptors.add(
                new Descriptor(
                    number,
                    target,
                    protocols.getOrDefault(number, ""),
                    target.startsWith(SOCKET_PREFIX) ? sockets.get(inode(target)) : null)));
    return descriptors;
  }

  /** The kernel walks all connections of the machine for any one, so listeners are tried first. */
  private Map<String, SocketState> states(
      int anchor, int pid, String table, Set<String> inodes, boolean all) throws IOException {
    Optional<SocketDiagnostics> netlink =
        table.startsWith("tcp")
                && ProcFiles.sharesNetwork(pid, anchor == 0 ? Libc.getpid() : anchor)
            ? diagnostics.computeIfAbsent(anchor, SocketDiagnostics::open)
            : Optional.empty();
    if (netlink.isEmpty()) {
      return SocketTable.parse(
          table, ProcFiles.readIfThere("/proc/" + pid + "/net/" + table), inodes);
    }
    boolean ipv6 = table.endsWith("6");
    Map<String, SocketState> listeners = netlink.get().tcp(ipv6, true, inodes);
    return all && listeners.size() < inodes.size()
        ? netlink.get().tcp(ipv6, false, inodes)
        : listeners;
  }

  private static Map<Integer, String> targets(int pid) throws IOException {
    File table = new File("/proc/" + pid, "fd");
    if (!table.canRead() && holdsMemory(pid)) {
      throw new AccessDeniedException(
          table.toString(), null, "the process does not let others look");
    }
    Map<Integer, String> targets = new TreeMap<>();
    for (int number : ProcFiles.numbersIn(table.toString())) {
      try {
        targets.put(number, Files.readSymbolicLink(Path.of(table + "/" + number)).toString());
      } catch (IOException e) {
        if (e instanceof AccessDeniedException && holdsMemory(pid)) {
          throw e;
        }
      }
    }
    return targets;
  }

  /** False for a process that is exiting, whose entries belong to root from then on. */
  private static boolean holdsMemory(int pid) {
    return MemoryUse.of(pid).residentBytes() > 0;
  }

  private static String inode(String socketTarget) {
    return socketTarget.substring(SOCKET_PREFIX.length(), socketTarget.length() - 1);
  }

  private static List<Task> threads(int pid, Set<Part> parts) {
    List<Task> threads = new ArrayList<>();
    for (int id : ProcFiles.numbersIn("/proc/" + pid + "/task")) {
      String directory = "/proc/" + pid + "/task/" + id;
      Stat.read(directory).ifPresent(stat -> threads.add(stat.toTask(directory, parts)));
    }
    return threads;
  }
}
