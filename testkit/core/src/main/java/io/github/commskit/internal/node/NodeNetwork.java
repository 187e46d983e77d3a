package io.github.commskit.internal.node;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.wire.agent.Command;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.opentest4j.TestAbortedException;

/**
 * A node's network.
 *
 * @param outside a place that reaches the node from another host, where there is one
 * @param shared whether it is the machine's own, which other programs use too
 * @param readOnly why the network cannot be changed, with the remedy; empty if it can
 */
public record NodeNetwork(
    String address,
    String interfaceName,
    AgentAccess inside,
    Optional<AgentAccess> outside,
    boolean shared,
    Optional<String> readOnly) {
  /** What ip, tc and nft say when the kernel was built without a feature. */
  private static final Pattern KERNEL_LACKS =
      Pattern.compile(
          "(?i)kind is unknown|unknown device type|not supported|Could not process rule: No such"
              + " file");

  /** The network of a container or a guest, which the kit may change. */
  public static NodeNetwork ofItsOwn(String address, AgentAccess inside, AgentAccess outside) {
    return new NodeNetwork(address, "eth0", inside, Optional.of(outside), false, Optional.empty());
  }

  /** Skips the scenario if the network cannot be changed. */
  public NodeNetwork changeable() {
    if (readOnly.isPresent()) {
      throw new TestAbortedException(readOnly.get());
    }
    return this;
  }

  /**
   * Skips the scenario unless the kit has made the link between the hosts, and so knows its
   * addresses and routes.
   */
  public NodeNetwork onTheKitsLink() {
    if (changeable().isAClusters()) {
      throw new TestAbortedException(
          "a pod's addresses and routes are the cluster's; run with -Dcomms.runtime=container");
    }
    return this;
  }

  /** Whether others run it, and may change it at any time. */
  public boolean isAClusters() {
    return outside.isEmpty() && !shared;
  }

  /** A number for the name of a table or a device. */
  public int uniqueNumber() {
    return inside.agent().nextNumber();
  }

  /** The text of a file in {@code /proc/net}. */
  public String read(String name) {
    return inside.call(new Command.ReadNetFile(inside.anchor(), name));
  }

  /** From a file that has a row of names and a row of numbers for each protocol. */
  public long counter(String file, String protocol, String name) {
    List<List<String>> rows =
        read(file)
            .lines()
            .filter(line -> line.startsWith(protocol + ":"))
            .map(line -> List.of(line.split(" ", -1)))
            .toList();
    return Long.parseLong(rows.get(1).get(rows.get(0).indexOf(name)));
  }

  public boolean hasIpv6Loopback() {
    return read("if_inet6").contains("00000000000000000000000000000001 ");
  }

  /** Skips the scenario if the host does not allow it. */
  public Command.SysctlChange setSysctl(String name, String value) {
    try {
      return inside.call(new Command.SetSysctl(inside.anchor(), name, value));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot set "
              + name
              + " ("
              + e.getMessage()
              + "); use a kernel and a runtime that allow it");
    }
  }

  public String run(String... command) {
    return runWithInput("", command);
  }

  /** Gives a tool's output. Skips the scenario if this machine lacks the tool or the feature. */
  public String runWithInput(String input, String... command) {
    Command.ToolResult result;
    try {
      result = inside.call(new Command.RunTool(inside.anchor(), List.of(command), input));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          e.getMessage()
              + "; install it with `sudo apt-get install "
              + (command[0].equals("nft") ? "nftables" : "iproute2")
              + "`");
    }
    if (result.status() == 0) {
      return result.output();
    }
    String failure =
        "`" + String.join(" ", command) + "` failed on " + address + ": " + result.output().strip();
    if (KERNEL_LACKS.matcher(result.output()).find()) {
      throw new TestAbortedException(
          "the kernel lacks a feature; load its module, or use another kernel. " + failure);
    }
    throw new KitException(failure);
  }
}
