package io.github.commskit.internal.fault;

import io.github.commskit.Host;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.process.JobMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The hosts of one job's ranks. */
public final class Hosts {
  private final List<NodeHost> hosts = new ArrayList<>();

  /**
   * Gives each node a host.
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
    for (Node node : nodes) {
      hosts.add(new NodeHost(hosts.size(), node, hosts, faults, monitor, timeout, portNumbers));
    }
  }

  /** Its {@link Host#address} is the one that the rank's next process is to use. */
  public Host of(int rank) {
    return hosts.get(rank);
  }

  /**
   * Lets every host look up the others by name, which a guest or a pod has no name server for.
   * Gives a remark for each host that cannot be told.
   */
  public List<String> nameEachOther() {
    Map<String, String> addresses = new LinkedHashMap<>();
    hosts.forEach(host -> addresses.put(host.node().hostName(), host.address()));
    return hosts.stream().flatMap(host -> host.learnNames(addresses).stream()).toList();
  }
}
