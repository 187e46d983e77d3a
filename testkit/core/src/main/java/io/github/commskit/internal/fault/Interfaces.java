package io.github.commskit.internal.fault;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.wire.agent.Command;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.opentest4j.TestAbortedException;

/** Changes the sysctls and the interfaces of one node. */
record Interfaces(NodeNetwork network) {
  /** The first index after loopback's. Programs list interfaces by index, or by name. */
  private static final String FIRST_INDEX = "2";

  void setSysctl(String name, String value, Consumer<Runnable> undo) {
    Command.SysctlChange change = network.setSysctl(name, value);
    String before = change.before();
    if (before == null) {
      if (name.startsWith("net.ipv6.") && !change.known().contains("net.ipv6.bindv6only")) {
        throw new TestAbortedException("the kernel has no IPv6; switch it on, or use another");
      }
      String nearest = Text.nearest(name, change.known());
      throw new IllegalArgumentException(
          "a host has no sysctl " + name + " of its own; did you mean " + nearest + "?");
    }
    undo.accept(
        () -> {
          Command.SysctlChange back = network.setSysctl(name, before);
          // The name may have gone by then, with its interface.
          if (back.before() != null && !back.now().equals(before)) {
            throw new KitException("cannot set " + name + " back to " + before);
          }
        });
    if (!value.strip().replaceAll("\\s+", " ").equals(change.now())) {
      throw new IllegalArgumentException(
          "the kernel does not take `" + value + "` for " + name + "; it was `" + before + "`");
    }
  }

  /** A veth pair, because every kernel that runs containers has it, and not all have dummy. */
  void addDeadEnd(String name, Consumer<Runnable> undo) {
    String end = "end" + network.uniqueNumber();
    boolean free = ip("link").lines().noneMatch(line -> line.startsWith(FIRST_INDEX + ":"));
    String first = free ? " index " + FIRST_INDEX : "";
    String last = free ? " index " + (Integer.MAX_VALUE - network.uniqueNumber()) : "";
    ip("link add name " + name + first + " type veth peer name " + end + last);
    undo.accept(() -> ip("link del dev " + name));
    ip("link set dev " + end + " up", "link set dev " + name + " up");
    Faults.confirm(ip("link show dev " + name).contains("LOWER_UP"), name + " is not up");
  }

  /**
   * From Docker 28 on, a container's own interface has the first index. It gets another on a visit
   * to the probe's network, where that one is taken too, and keeps it. A guest's cannot leave.
   */
  boolean canVacateTheFirstIndex() {
    return network.outside().map(AgentAccess::agent).equals(Optional.of(network.inside().agent()))
        && ip("link show dev " + network.interfaceName()).startsWith(FIRST_INDEX + ":");
  }

  /** The interface loses its queue, its sysctls and its IPv6 address on the way. */
  void vacateTheFirstIndex() {
    String restoring = ipv4Commands();
    boolean hadIpv6 = ip("addr show dev " + network.interfaceName()).contains("inet6");
    String device = "link set dev " + network.interfaceName();
    String name = "visit" + network.uniqueNumber();
    String visitor = "link set dev " + name;
    // The agent is the first process of the probe.
    ip(device + " down", device + " name " + name, visitor + " netns 1");
    AgentAccess probe = network.outside().orElseThrow();
    new Interfaces(NodeNetwork.ofItsOwn("", probe, probe))
        .ip(visitor + " netns " + network.inside().anchor());
    try {
      if (!hadIpv6) {
        network.setSysctl("net.ipv6.conf." + name + ".disable_ipv6", "1");
      }
    } catch (TestAbortedException sysctlsAreReadOnly) {
      // It then gets a link-local address, which no rank is told of.
    }
    ip(visitor + " name " + network.interfaceName(), device + " up", restoring);
  }

  /** The lines for {@link #ip} that give the interface its present address and routes. */
  String ipv4Commands() {
    String device = " dev " + network.interfaceName();
    Matcher address = Pattern.compile("inet (\\S+)").matcher(ip("addr show" + device));
    Faults.confirm(address.find(), network.interfaceName() + " has no IPv4 address");
    return ip("route show default")
        .lines()
        .map(route -> "\nroute replace " + route)
        .collect(Collectors.joining("", "addr add " + address.group(1) + " brd +" + device, ""));
  }

  /** Asks the kernel to find an IPv6 neighbour, and says whether that one answers. */
  boolean reaches(String neighbour, String from, JobMonitor monitor, Duration limit) {
    String device = " dev " + network.interfaceName();
    // The kernel asks only from a link-local address.
    String linkLocal = from.replaceFirst(".*::", "fe80::") + "/64" + device;
    String[] asking = {"neigh replace " + neighbour + device + " use", "neigh show " + neighbour};
    ip("addr add " + linkLocal + " nodad");
    try {
      return monitor.poll(
          "an IPv6 neighbour", limit, Duration.ofMillis(20), () -> ip(asking).contains("lladdr"));
    } finally {
      ip("addr del " + linkLocal);
    }
  }

  void forgetNeighbours() {
    ip("neigh flush dev " + network.interfaceName());
  }

  String ip(String... commands) {
    return network.runWithInput(String.join("\n", commands) + "\n", "ip", "-b", "-");
  }
}
