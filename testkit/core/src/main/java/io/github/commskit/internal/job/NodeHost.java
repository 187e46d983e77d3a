package io.github.commskit.internal.job;

import io.github.commskit.Fault;
import io.github.commskit.Host;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.internal.fault.InterfaceFaults;
import io.github.commskit.internal.fault.PacketFaults;
import io.github.commskit.internal.observe.RdmaDevice;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.wire.agent.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.opentest4j.TestAbortedException;

/** A rank's node, as a scenario may change it. */
final class NodeHost implements Host {
  private static final String ROCE = "udp dport 4791";

  /** Below the kernel's range for outgoing connections, so that none takes the port first. */
  private static final int FIRST_PORT = 15_000;

  private static final int PORTS = 12_000;

  private final Stage stage;
  private final Crew crew;
  private final String who;
  private final Node node;

  private String address;

  NodeHost(Stage stage, Crew crew, int index) {
    this.stage = stage;
    this.crew = crew;
    this.who = Seat.who(index);
    this.node = stage.plan().nodes().get(index);
    this.address = node.address();
  }

  Node node() {
    return node;
  }

  @Override
  public String address() {
    return address;
  }

  @Override
  public String name() {
    return node.hostName();
  }

  @Override
  public int unusedPort() {
    String tables = readNetFile("tcp") + readNetFile("tcp6");
    while (true) {
      int port = FIRST_PORT + Math.floorMod(crew.nextPortNumber(), PORTS);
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

  private PacketFault cut(Ranks others, String match) {
    List<NodeHost> peers =
        others.list().stream()
            .map(rank -> crew.seats().get(rank.index()).host())
            .filter(peer -> peer != this)
            .toList();
    List<PacketFault> parts = new ArrayList<>();
    parts.add(packets().dropFrom(peers.stream().map(NodeHost::address).toList(), match));
    peers.forEach(peer -> parts.add(peer.packets().dropFrom(List.of(address), match)));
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
  public Fault setSysctl(String name, String value) {
    return interfaces().setSysctl(name, value);
  }

  @Override
  public Fault addInterface(String name, String addressWithPrefix) {
    return interfaces().addInterface(name, addressWithPrefix);
  }

  @Override
  public Fault useIpv6() {
    Fault added = node.kind() == Node.Kind.PROCESS ? useLoopbackIpv6() : addIpv6();
    return () -> {
      added.undo();
      address = node.address();
    };
  }

  private Fault useLoopbackIpv6() {
    if (!node.hasIpv6Loopback()) {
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
        crew.seats().stream()
            .map(seat -> seat.host().address())
            .filter(other -> other.contains(":"))
            .findFirst();
    Fault added = interfaces().addIpv6();
    address = interfaces().ipv6Address();
    if (neighbour.isPresent()
        && !interfaces().reaches(neighbour.get(), stage.watch(), stage.plan().timeout())) {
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
        readNetFile("netstat")
            .lines()
            .filter(line -> line.startsWith("TcpExt:"))
            .map(line -> List.of(line.split(" ", -1)))
            .toList();
    return Long.parseLong(rows.get(1).get(rows.get(0).indexOf("ListenOverflows")));
  }

  @Override
  public Map<String, Long> rdmaCounters() {
    return RdmaDevice.counters(node);
  }

  private String readNetFile(String name) {
    return node.agent().call(new Command.ReadNetFile(node.anchor(), name));
  }

  private PacketFaults packets() {
    return new PacketFaults(who, ownNetwork(), stage.faults());
  }

  private InterfaceFaults interfaces() {
    return new InterfaceFaults(who, ownNetwork(), stage.faults());
  }

  private Node ownNetwork() {
    if (node.kind() == Node.Kind.PROCESS) {
      throw new TestAbortedException(
          "process ranks have no network of their own to change; start Docker Engine, and run with"
              + " -Dcomms.runtime=container");
    }
    return node;
  }
}
