package io.github.commskit.internal.fault;

import io.github.commskit.Host;
import io.github.commskit.PacketFault;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.process.JobMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.opentest4j.TestAbortedException;

/** The hosts of one job's ranks, and the faults that span several. */
public final class Hosts {
  private final List<HostFaults> hosts = new ArrayList<>();
  private final Faults faults;
  private final JobMonitor monitor;
  private final Duration timeout;
  private final AtomicInteger portNumbers;

  private record AllEnds(List<HostFaults.Member> ends) implements PacketFault {
    @Override
    public long packets() {
      return ends.stream().mapToLong(HostFaults.Member::packets).sum();
    }

    @Override
    public void undo() {
      ends.forEach(HostFaults.Member::undo);
    }
  }

  /**
   * Gives each node a host. Ranks that share a node share its faults.
   *
   * @param timeout for a wait that is part of setting a fault
   * @param portNumbers one count for the run, whose jobs may share loopback
   */
  public Hosts(
      List<Node> nodes,
      Faults faults,
      JobMonitor monitor,
      Duration timeout,
      AtomicInteger portNumbers) {
    this.faults = faults;
    this.monitor = monitor;
    this.timeout = timeout;
    this.portNumbers = portNumbers;
    for (Node node : nodes) {
      int first = nodes.indexOf(node);
      boolean isNew = first == hosts.size() || node.network().shared();
      hosts.add(isNew ? new HostFaults(hosts.size(), nodes, faults) : hosts.get(first));
    }
  }

  /** Its {@link Host#address} is the one that the rank's next process is to use. */
  public Host of(int rank) {
    return new NodeHost(this, rank, hosts.size(), hosts.get(rank), portNumbers);
  }

  /** Sets a fault on a rank's host, and on the peers' if it has two ends. */
  public PacketFault set(int rank, HostFault fault) {
    if (fault instanceof HostFault.Cut cut) {
      requireApart(rank, cut.peers());
    } else if (fault instanceof HostFault.SilentArp silent) {
      requireApart(rank, silent.peers());
    }
    List<HostFaults.Member> ends = new ArrayList<>(List.of(hosts.get(rank).add(fault)));
    if (fault instanceof HostFault.Cut cut && cut.traffic() != HostFault.Traffic.ALL_TCP_BUT_SYN) {
      HostFault otherEnd = new HostFault.Cut(List.of(rank), cut.traffic());
      hostsOf(cut.peers()).forEach(peer -> ends.add(peer.add(otherEnd)));
    } else if (fault instanceof HostFault.SilentArp silent) {
      HostFault otherEnd = new HostFault.SilentArp(List.of(rank));
      hostsOf(silent.peers()).forEach(peer -> ends.add(peer.add(otherEnd)));
      // An entry that has used up its requests would fail a connect of the next scenario.
      faults.cleanUpOnClose(this::forgetNeighbours);
      // Until now, entries left from an earlier scenario may have caused requests.
      forgetNeighbours();
      ends.forEach(HostFaults.Member::countFromNow);
    } else if (fault instanceof HostFault.Ipv6) {
      requireIpv6(hosts.get(rank));
    }
    return new AllEnds(ends);
  }

  private List<HostFaults> hostsOf(List<Integer> ranks) {
    return ranks.stream().map(hosts::get).distinct().toList();
  }

  /**
   * Ranks of one host would go on talking, and the scenario would judge them as if they could not.
   */
  private void requireApart(int rank, List<Integer> peers) {
    for (int peer : peers) {
      if (peer != rank && hosts.get(peer).equals(hosts.get(rank))) {
        throw new TestAbortedException(
            "no fault in the network can part rank "
                + rank
                + " from rank "
                + peer
                + ", which is on the same host; give the scenario ranksPerHost = 1, or lower"
                + " comms.ranksPerHost");
      }
    }
  }

  private void forgetNeighbours() {
    hosts.forEach(host -> host.interfaces().forgetNeighbours());
  }

  /**
   * An engine's firewall may drop IPv6 between containers, which must not count against a stack.
   */
  private void requireIpv6(HostFaults host) {
    NodeNetwork network = host.node().network();
    Optional<String> neighbour =
        hosts.stream()
            .map(other -> other.state().address())
            .filter(other -> other.contains(":") && !other.equals(host.state().address()))
            .findFirst();
    if (network.shared() && !network.hasIpv6Loopback()) {
      throw new TestAbortedException(
          "this machine has no IPv6 on loopback; switch it on, or run with"
              + " -Dcomms.runtime=container");
    } else if (neighbour.isPresent()
        && !host.interfaces().reaches(neighbour.get(), host.state().address(), monitor, timeout)) {
      throw new TestAbortedException(
          "IPv6 does not pass between this engine's containers; allow it in the host's FORWARD"
              + " chain");
    }
  }

  /**
   * Lets every host look up the others by name, which a guest or a pod has no name server for.
   * Gives a remark for each host that cannot be told.
   */
  public List<String> nameEachOther() {
    Map<String, String> addresses = new LinkedHashMap<>();
    hosts.forEach(host -> addresses.put(host.node().hostName(), host.state().address()));
    List<String> remarks = new ArrayList<>();
    for (HostFaults host : hosts) {
      try {
        if (!host.node().network().shared()) {
          faults.cleanUpOnClose(() -> host.setNames(Map.of()));
          host.setNames(addresses);
        }
      } catch (TestAbortedException e) {
        remarks.add("a host cannot be told the others' names: " + e.getMessage());
      }
    }
    return remarks;
  }
}
