package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.Host;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.RdmaDevice;
import io.github.commskit.internal.process.JobMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.opentest4j.TestAbortedException;

/** A rank's node, as a scenario may change it. */
final class NodeHost implements Host {
  private static final String ROCE = "udp dport 4791";

  /** Below the kernel's range for outgoing connections, so that none takes the port first. */
  private static final int FIRST_PORT = 15_000;

  private static final int PORTS = 12_000;

  private final int index;
  private final Node node;
  private final List<NodeHost> all;
  private final Faults faults;
  private final JobMonitor monitor;
  private final Duration timeout;
  private final AtomicInteger portNumbers;
  private String address;

  NodeHost(
      int index,
      Node node,
      List<NodeHost> all,
      Faults faults,
      JobMonitor monitor,
      Duration timeout,
      AtomicInteger portNumbers) {
    this.index = index;
    this.node = node;
    this.all = all;
    this.faults = faults;
    this.monitor = monitor;
    this.timeout = timeout;
    this.portNumbers = portNumbers;
    this.address = node.network().address();
  }

  Node node() {
    return node;
  }

  Optional<String> learnNames(Map<String, String> addresses) {
    try {
      if (!network().shared()) {
        new NameFaults(index, node, faults).map(addresses);
      }
      return Optional.empty();
    } catch (AgentClient.Refusal e) {
      return Optional.of(
          Text.rank(index) + " cannot be told the other hosts' names: " + e.getMessage());
    }
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public String name() {
    return network().isAClusters() ? address() : node.hostName();
  }

  @Override
  public int unusedPort() {
    String tables = network().read("tcp") + network().read("tcp6");
    while (true) {
      int port = FIRST_PORT + Math.floorMod(portNumbers.getAndIncrement(), PORTS);
      if (!tables.contains(String.format(":%04X ", port))) {
        return port;
      }
    }
  }

  @Override
  public PacketFault partitionFrom(Ranks others) {
    return cut(others, "");
  }

  @Override
  public PacketFault cutRdmaFrom(Ranks others) {
    return cut(others, ROCE);
  }

  @Override
  public PacketFault holdHandshakesFrom(Rank other) {
    return packets().dropFrom(List.of(other.host().address()), "tcp flags & syn == 0");
  }

  private List<NodeHost> peersAmong(Ranks ranks) {
    return ranks.list().stream()
        .filter(rank -> rank.index() != index)
        .map(rank -> all.get(rank.index()))
        .toList();
  }

  private PacketFault cut(Ranks others, String match) {
    return onBothEnds(
        peersAmong(others), NodeHost::address, (packets, from) -> packets.dropFrom(from, match));
  }

  /** Sets a fault against the peers' addresses here, and against this host's on each peer. */
  private PacketFault onBothEnds(
      List<NodeHost> peers,
      Function<NodeHost, String> address,
      BiFunction<PacketFaults, List<String>, PacketFault> against) {
    List<PacketFault> parts = new ArrayList<>();
    parts.add(against.apply(packets(), peers.stream().map(address).toList()));
    peers.forEach(peer -> parts.add(against.apply(peer.packets(), List.of(address.apply(this)))));
    return PacketFaults.together(parts);
  }

  @Override
  public PacketFault losePackets(int percent) {
    return packets().lose(percent);
  }

  @Override
  public PacketFault limitRate(int kilobitsPerSecond) {
    return packets().limitRate(kilobitsPerSecond);
  }

  @Override
  public PacketFault delay(Duration delay) {
    return packets().delay(delay);
  }

  @Override
  public PacketFault silenceResolver() {
    PacketFault silence = packets().silenceResolver();
    return PacketFaults.with(silence, new NameFaults(index, node, faults).useResolverOnLoopback());
  }

  @Override
  public PacketFault silenceArp() {
    network().onTheKitsLink();
    List<NodeHost> peers = all.stream().filter(host -> host != this).toList();
    if (peers.isEmpty()) {
      return PacketFaults.together(List.of());
    }
    Function<NodeHost, String> ipv4 = host -> host.network().address();
    // An entry that has used up its requests would fail a connect of the next scenario.
    faults.cleanUpOnClose(this::forgetNeighbours);
    // Sockets and entries left from an earlier scenario would cause requests that count.
    PacketFault closedSockets = onBothEnds(peers, ipv4, PacketFaults::silenceClosedSockets);
    forgetNeighbours();
    // A peer would learn the MAC address from any ARP packet of this host. Docker 28 sends three
    // when a container starts, from a raw socket, which only the peer's filter sees.
    PacketFault arp = onBothEnds(peers, ipv4, PacketFaults::dropArpFrom);
    forgetNeighbours();
    return PacketFaults.with(arp, closedSockets);
  }

  private void forgetNeighbours() {
    for (NodeHost each : all) {
      NodeNetwork network = each.node().network();
      network.run("ip", "neigh", "flush", "dev", network.interfaceName());
    }
  }

  @Override
  public Fault mapOwnName(String address) {
    return new NameFaults(index, node, faults).mapOwnName(address);
  }

  @Override
  public Fault setSysctl(String name, String value) {
    return interfaces().setSysctl(name, value);
  }

  @Override
  public Fault addInterface(String name, String addressWithPrefix) {
    return interfaces().addInterface(name, addressWithPrefix);
  }

  @Override
  public Fault useIpv6() {
    Fault added = network().shared() ? useLoopbackIpv6() : addIpv6();
    return () -> {
      added.undo();
      address = network().address();
    };
  }

  private Fault useLoopbackIpv6() {
    if (!network().hasIpv6Loopback()) {
      throw new TestAbortedException(
          "this machine has no IPv6 on loopback; switch it on, or run with"
              + " -Dcomms.runtime=container");
    }
    address = "::1";
    return () -> {};
  }

  /**
   * An engine's firewall may drop IPv6 between containers, which must not count against a stack.
   */
  private Fault addIpv6() {
    Optional<String> neighbour =
        all.stream().map(NodeHost::address).filter(other -> other.contains(":")).findFirst();
    Fault added = interfaces().addIpv6();
    address = interfaces().ipv6Address();
    if (neighbour.isPresent() && !interfaces().reaches(neighbour.get(), monitor, timeout)) {
      throw new TestAbortedException(
          "IPv6 does not pass between this engine's containers; allow it in the host's FORWARD"
              + " chain");
    }
    return added;
  }

  @Override
  public Fault removeIpv4() {
    return interfaces().removeIpv4();
  }

  @Override
  public long listenOverflows() {
    List<List<String>> rows =
        network()
            .read("netstat")
            .lines()
            .filter(line -> line.startsWith("TcpExt:"))
            .map(line -> List.of(line.split(" ", -1)))
            .toList();
    return Long.parseLong(rows.get(1).get(rows.get(0).indexOf("ListenOverflows")));
  }

  @Override
  public Map<String, Long> rdmaCounters() {
    return node.rdma().map(RdmaDevice::counters).orElse(Map.of());
  }

  private NodeNetwork network() {
    return node.network();
  }

  private PacketFaults packets() {
    return new PacketFaults(index, network().changeable(), faults);
  }

  private InterfaceFaults interfaces() {
    return new InterfaceFaults(index, network().onTheKitsLink(), faults);
  }
}
