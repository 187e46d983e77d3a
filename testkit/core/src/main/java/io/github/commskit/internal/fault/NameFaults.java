package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.Node;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** What a node's names resolve to. */
public record NameFaults(int rank, Node node, Faults faults) {
  private static final Path HOSTS = Path.of("/etc/hosts");

  private static final Path RESOLVER = Path.of("/etc/resolv.conf");

  public Fault mapOwnName(String address) {
    if (!address.matches("[\\p{XDigit}.:]+")) {
      throw new IllegalArgumentException("`" + address + "` is no IP address");
    }
    node.network().changeable();
    try {
      return map(Map.of(node.hostName(), address));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot change "
              + HOSTS
              + " on "
              + node.hostName()
              + " ("
              + e.getMessage()
              + "); run with -Dcomms.runtime=container");
    }
  }

  /**
   * Gives each name its address. Throws {@link AgentClient.Refusal} if the file cannot be written.
   */
  public Fault map(Map<String, String> addresses) {
    String added =
        addresses.entrySet().stream()
            .map(host -> host.getValue() + " " + host.getKey() + "\n")
            .collect(Collectors.joining());
    String before = node.files().replace(HOSTS, added);
    Fault fault =
        faults.record(
            rank,
            HOSTS + " has " + added.strip().replace("\n", ", "),
            () -> node.files().replace(HOSTS, before));
    node.files()
        .replace(
            HOSTS,
            added
                + before
                    .lines()
                    .filter(
                        line -> Stream.of(line.split("\\s+", -1)).noneMatch(addresses::containsKey))
                    .collect(Collectors.joining("\n", "", "\n")));
    return fault;
  }

  /** A name server to which there is no route would fail a look-up at once, and not let it wait. */
  public Fault useResolverOnLoopback() {
    try {
      String before = node.files().replace(RESOLVER, "nameserver 127.0.0.1\n");
      return faults.record(
          rank, "name server 127.0.0.1", () -> node.files().replace(RESOLVER, before));
    } catch (AgentClient.Refusal readOnlyInAGuest) {
      return () -> {};
    }
  }
}
