package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.Host;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.RdmaDevice;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A rank's node, as a scenario sees it. Each of its faults is a {@link HostFault}. */
record NodeHost(Hosts hosts, int rank, int jobSize, HostFaults own, AtomicInteger portNumbers)
    implements Host {
  /** Below the kernel's range for outgoing connections, so that none takes the port first. */
  private static final int FIRST_PORT = 15_000;

  private static final int PORTS = 12_000;

  @Override
  public String address() {
    return own.state().address();
  }

  @Override
  public String name() {
    return network().isAClusters() ? address() : own.node().hostName();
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
    return hosts.set(rank, new HostFault.Cut(peers(others), HostFault.Traffic.ALL));
  }

  @Override
  public PacketFault cutRdmaFrom(Ranks others) {
    return hosts.set(rank, new HostFault.Cut(peers(others), HostFault.Traffic.RDMA));
  }

  @Override
  public PacketFault holdHandshakesFrom(Rank other) {
    return hosts.set(
        rank, new HostFault.Cut(List.of(other.index()), HostFault.Traffic.ALL_TCP_BUT_SYN));
  }

  @Override
  public PacketFault losePackets(int percent) {
    return hosts.set(rank, new HostFault.Loss(percent));
  }

  @Override
  public PacketFault limitRate(int kilobitsPerSecond) {
    return hosts.set(rank, new HostFault.Rate(kilobitsPerSecond));
  }

  @Override
  public PacketFault delay(Duration delay) {
    return hosts.set(rank, new HostFault.Delay(delay.toMillis()));
  }

  @Override
  public PacketFault silenceResolver() {
    return hosts.set(rank, new HostFault.SilentResolver());
  }

  @Override
  public PacketFault silenceArp() {
    return hosts.set(
        rank,
        new HostFault.SilentArp(
            IntStream.range(0, jobSize).filter(other -> other != rank).boxed().toList()));
  }

  @Override
  public Fault mapOwnName(String address) {
    return hosts.set(rank, new HostFault.OwnName(address));
  }

  @Override
  public Fault setSysctl(String name, String value) {
    return hosts.set(rank, new HostFault.Sysctl(name, value));
  }

  @Override
  public Fault addInterface(String name, String addressWithPrefix) {
    return hosts.set(rank, new HostFault.ExtraInterface(name, addressWithPrefix));
  }

  @Override
  public Fault useIpv6() {
    return hosts.set(rank, new HostFault.Ipv6());
  }

  @Override
  public Fault removeIpv4() {
    return hosts.set(rank, new HostFault.NoIpv4());
  }

  @Override
  public long listenOverflows() {
    return network().counter("netstat", "TcpExt", "ListenOverflows");
  }

  @Override
  public Map<String, Long> rdmaCounters() {
    return own.node().rdma().map(RdmaDevice::counters).orElse(Map.of());
  }

  private List<Integer> peers(Ranks ranks) {
    return ranks.list().stream().map(Rank::index).filter(other -> other != rank).toList();
  }

  private NodeNetwork network() {
    return own.node().network();
  }
}
