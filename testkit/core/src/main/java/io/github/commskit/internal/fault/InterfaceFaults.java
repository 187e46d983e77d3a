package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.NodeTools;
import io.github.commskit.internal.session.Watch;
import io.github.commskit.wire.agent.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.opentest4j.TestAbortedException;

/** Sysctls, interfaces and addresses of one node. */
public record InterfaceFaults(String who, Node node, Faults faults) {
  /** The first index after loopback's. Programs list interfaces by index, or by name. */
  private static final String FIRST_INDEX = "2";

  public Fault setSysctl(String name, String value) {
    String previous = write(name, value);
    Fault fault = faults.landed(who, name + "=" + value, () -> write(name, previous));
    String now = write(name, value);
    Faults.confirm(
        now.replaceAll("\\s+", " ").equals(value.strip().replaceAll("\\s+", " ")),
        name + " is " + now + " and not " + value);
    return fault;
  }

  private String write(String name, String value) {
    try {
      return node.agent().call(new Command.SetSysctl(node.anchor(), name, value));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot set "
              + name
              + " on "
              + node.hostName()
              + " ("
              + e.getMessage()
              + "); use a kernel and an engine that allow it");
    }
  }

  public Fault addInterface(String name, String addressWithPrefix) {
    NodeTools tools = new NodeTools(node);
    boolean indexFree =
        tools.run("ip", "-o", "link").lines().noneMatch(line -> line.startsWith(FIRST_INDEX + ":"));
    // A veth pair, because every kernel that runs containers has it, and not all have dummy.
    String deadEnd = "end" + node.agent().nextNumber();
    List<String> add =
        new ArrayList<>(
            List.of("ip", "link", "add", "name", name, "type", "veth", "peer", "name", deadEnd));
    if (indexFree) {
      add.addAll(5, List.of("index", FIRST_INDEX));
      add.addAll(List.of("index", String.valueOf(Integer.MAX_VALUE - node.agent().nextNumber())));
    }
    tools.run(add.toArray(String[]::new));
    Fault fault =
        faults.landed(
            who,
            "interface " + name + " with " + addressWithPrefix,
            () -> tools.run("ip", "link", "del", "dev", name));
    tools.runWithInput(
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
        tools.run("ip", "-o", "link", "show", "dev", name).contains("LOWER_UP"),
        name + " is not up");
    return fault;
  }

  /**
   * The address that {@link #addIpv6} gives: a private one that ends in the node's IPv4 address.
   */
  public String ipv6Address() {
    String[] octets = node.address().split("\\.", -1);
    return "fd63:6f6d:6d73::"
        + Integer.toHexString(Integer.parseInt(octets[2]) << 8 | Integer.parseInt(octets[3]));
  }

  public Fault addIpv6() {
    NodeTools tools = new NodeTools(node);
    String device = node.interfaceName();
    String address = ipv6Address() + "/64";
    // No link-local address: it would be unusable for its first second, and a stack might pick it.
    List<Fault> parts =
        new ArrayList<>(
            List.of(
                setSysctl("net.ipv6.conf." + device + ".addr_gen_mode", "1"),
                setSysctl("net.ipv6.conf.lo.disable_ipv6", "0"),
                setSysctl("net.ipv6.conf." + device + ".disable_ipv6", "0")));
    tools.run("ip", "-6", "addr", "add", address, "dev", device, "nodad");
    parts.add(
        faults.landed(
            who,
            "address " + address,
            () -> tools.run("ip", "-6", "addr", "del", address, "dev", device)));
    Collections.reverse(parts);
    return () -> parts.forEach(Fault::undo);
  }

  /** Asks the kernel to find a neighbour, and says whether that one answers. */
  public boolean reaches(String neighbour, Watch watch, Duration limit) {
    NodeTools tools = new NodeTools(node);
    String device = node.interfaceName();
    // The kernel asks only from a link-local address.
    String linkLocal = ipv6Address().replaceFirst(".*::", "fe80::") + "/64";
    tools.run("ip", "-6", "addr", "add", linkLocal, "dev", device, "nodad");
    try {
      return watch.poll(
          "an IPv6 neighbour",
          limit,
          Duration.ofMillis(20),
          () -> {
            tools.run("ip", "-6", "neigh", "replace", neighbour, "dev", device, "use");
            return tools.run("ip", "-6", "neigh", "show", neighbour).contains("lladdr");
          });
    } finally {
      tools.run("ip", "-6", "addr", "del", linkLocal, "dev", device);
    }
  }

  public Fault removeIpv4() {
    NodeTools tools = new NodeTools(node);
    String device = node.interfaceName();
    Matcher address =
        Pattern.compile("inet (\\S+)")
            .matcher(tools.run("ip", "-o", "-4", "addr", "show", "dev", device));
    Faults.confirm(address.find(), device + " has no IPv4 address to remove");
    String routes =
        tools
            .run("ip", "-4", "route", "show", "default")
            .lines()
            .map(route -> "route replace " + route + "\n")
            .collect(Collectors.joining());
    String restoring = "addr add " + address.group(1) + " brd + dev " + device + "\n" + routes;
    tools.run("ip", "-4", "addr", "del", address.group(1), "dev", device);
    return faults.landed(
        who, "no IPv4 address", () -> tools.runWithInput(restoring, "ip", "-b", "-"));
  }
}
