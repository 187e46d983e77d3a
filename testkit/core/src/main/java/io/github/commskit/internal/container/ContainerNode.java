package io.github.commskit.internal.container;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.AgentNode;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeLimits;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.RdmaDevice;
import java.util.Optional;

/** A rank's container. */
public final class ContainerNode extends AgentNode {
  private final String containerId;
  private final Probe probe;

  ContainerNode(
      String hostName,
      String containerId,
      Probe probe,
      NodeNetwork network,
      NodeFiles.Layout files,
      NodeLimits limits) {
    super(hostName, network, files, limits);
    this.containerId = containerId;
    this.probe = probe;
  }

  @Override
  public String debugCommand(int pid) {
    return probe.gdbCommand("-p " + pid);
  }

  String containerId() {
    return containerId;
  }

  @Override
  public Optional<RdmaDevice> rdma() {
    return Optional.empty();
  }

  /** Ranks outlive their container, because they are the probe's children, but lose its network. */
  @Override
  public Optional<String> loss() {
    try {
      return network().read("dev").contains(network().interfaceName() + ":")
          ? Optional.empty()
          : Optional.of("the container " + hostName() + " was taken off its network from outside");
    } catch (AgentClient.Refusal e) {
      return Optional.of("the container " + hostName() + " was stopped or removed from outside");
    } catch (KitException agentLost) {
      return super.loss();
    }
  }
}
