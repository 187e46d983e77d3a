package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.process.JobMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sysctls, interfaces and addresses of one node. */
public record InterfaceFaults(int rank, NodeNetwork network, Faults faults) {
  /** The first index after loopback's. Programs list interfaces by index, or by name. */
  private static final String FIRST_INDEX = "2";

  public Fault setSysctl(String name, String value) {
    String previous = network.setSysctl(name, value);
    Fault fault = faults.record(rank, name + "=" + value, () -> network.setSysctl(name, previous));
    String now = network.setSysctl(name, value);
    Faults.confirm(
        now.replaceAll("\\s+", " ").equals(value.strip().replaceAll("\\s+", " ")),
        name + " is " + now + " and not " + value);
    return fault;
  }

  public Fault addInterface(String name, String addressWithPrefix) {
    vacateFirstIndex();
    boolean indexFree =
        network
            .run("ip", "-o", "link")
            .lines()
            .noneMatch(line -> line.startsWith(FIRST_INDEX + ":"));
    // A veth pair, because every kernel that runs containers has it, and not all have dummy.
    String deadEnd = "end" + network.uniqueNumber();
    List<String> add =
        new ArrayList<>(
            List.of("ip", "link", "add", "name", name, "type", "veth", "peer", "name", deadEnd));
    if (indexFree) {
      add.addAll(5, List.of("index", FIRST_INDEX));
      add.addAll(List.of("index", String.valueOf(Integer.MAX_VALUE - network.uniqueNumber())));
    }
    network.run(add.toArray(String[]::new));
    Fault fault =
        faults.record(
            rank,
            "interface " + name + " with " + addressWithPrefix,
            () -> network.run("ip", "link", "del", "dev", name));
    network.runWithInput(
        "addr add "
            + addressWithPrefix
            + " dev "
            + name
            + "\nlink set dev "
            + deadEnd
            + " up\nlink set dev "
            + name
            + " up\n",
        "ip",
        "-b",
        "-");
    Faults.confirm(
        network.run("ip", "-o", "link", "show", "dev", name).contains("LOWER_UP"),
        name + " is not up");
    return fault;
  }

  /**
   * From Docker 28 on, a container's own interface has the first index. It gets another on a visit
   * to the probe's network, where that one is taken too, and keeps it. A guest's cannot leave.
   */
  private void vacateFirstIndex() {
    String device = network.interfaceName();
    AgentAccess inside = network.inside();
    Optional<AgentAccess> probe =
        network.outside().filter(outside -> outside.agent().equals(inside.agent()));
    if (probe.isPresent()
        && network.run("ip", "-o", "link", "show", "dev", device).startsWith(FIRST_INDEX + ":")) {
      String restoring = ipv4Commands();
      // If this breaks off, the undoing fails, and so the host is not used again.
      faults.record(rank, "another index for " + device, this::ipv4Commands);
      String visitor = "visit" + network.uniqueNumber();
      // The agent is the first process of the probe.
      network.runWithInput(
          "link set dev "
              + device
              + " down\nlink set dev "
              + device
              + " name "
              + visitor
              + "\nlink set dev "
              + visitor
              + " netns 1\n",
          "ip",
          "-b",
          "-");
      NodeNetwork.ofItsOwn("", probe.get(), probe.get())
          .run("ip", "link", "set", "dev", visitor, "netns", String.valueOf(inside.anchor()));
      network.runWithInput(
          "link set dev "
              + visitor
              + " name "
              + device
              + "\nlink set dev "
              + device
              + " up\n"
              + restoring,
          "ip",
          "-b",
          "-");
    }
  }

  /**
   * The address that {@link #addIpv6} gives: a private one that ends in the node's IPv4 address.
   */
  public String ipv6Address() {
    String[] octets = network.address().split("\\.", -1);
    return "fd63:6f6d:6d73::"
        + Integer.toHexString(Integer.parseInt(octets[2]) << 8 | Integer.parseInt(octets[3]));
  }

  public Fault addIpv6() {
    String device = network.interfaceName();
    String address = ipv6Address() + "/64";
    // No link-local address: it would be unusable for its first second, and a stack might pick it.
    List<Fault> parts =
        new ArrayList<>(
            List.of(
                setSysctl("net.ipv6.conf." + device + ".addr_gen_mode", "1"),
                setSysctl("net.ipv6.conf.lo.disable_ipv6", "0"),
                setSysctl("net.ipv6.conf." + device + ".disable_ipv6", "0")));
    network.run("ip", "-6", "addr", "add", address, "dev", device, "nodad");
    parts.add(
        faults.record(
            rank,
            "address " + address,
            () -> network.run("ip", "-6", "addr", "del", address, "dev", device)));
    Collections.reverse(parts);
    return () -> parts.forEach(Fault::undo);
  }

  /** Asks the kernel to find a neighbour, and says whether that one answers. */
  public boolean reaches(String neighbour, JobMonitor monitor, Duration limit) {
    String device = network.interfaceName();
    // The kernel asks only from a link-local address.
    String linkLocal = ipv6Address().replaceFirst(".*::", "fe80::") + "/64";
    network.run("ip", "-6", "addr", "add", linkLocal, "dev", device, "nodad");
    try {
      return monitor.poll(
          "an IPv6 neighbour",
          limit,
          Duration.ofMillis(20),
          () -> {
            network.run("ip", "-6", "neigh", "replace", neighbour, "dev", device, "use");
            return network.run("ip", "-6", "neigh", "show", neighbour).contains("lladdr");
          });
    } finally {
      network.run("ip", "-6", "addr", "del", linkLocal, "dev", device);
    }
  }

  /** The lines for {@code ip -b} that give the interface its present address and routes. */
  private String ipv4Commands() {
    String device = network.interfaceName();
    Matcher address =
        Pattern.compile("inet (\\S+)")
            .matcher(network.run("ip", "-o", "-4", "addr", "show", "dev", device));
    Faults.confirm(address.find(), device + " has no IPv4 address");
    return network
        .run("ip", "-4", "route", "show", "default")
        .lines()
        .map(route -> "route replace " + route + "\n")
        .collect(
            Collectors.joining(
                "", "addr add " + address.group(1) + " brd + dev " + device + "\n", ""));
  }

  public Fault removeIpv4() {
    String restoring = ipv4Commands();
    network.run("ip", "-4", "addr", "flush", "dev", network.interfaceName());
    return faults.record(
        rank, "no IPv4 address", () -> network.runWithInput(restoring, "ip", "-b", "-"));
  }
}
