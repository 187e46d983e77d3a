package io.github.commskit.internal.guest;

import io.github.commskit.internal.node.AgentNode;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeLimits;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.RdmaDevice;
import java.time.Duration;
import java.util.Optional;

/** A guest with an rxe device. */
final class GuestNode extends AgentNode {
  private final GuestContainer container;

  GuestNode(
      String hostName,
      NodeNetwork network,
      NodeFiles.Layout files,
      NodeLimits limits,
      GuestContainer container) {
    super(hostName, network, files, limits);
    this.container = container;
  }

  GuestContainer container() {
    return container;
  }

  @Override
  public Optional<RdmaDevice> rdma() {
    return Optional.of(new RdmaDevice(network()));
  }

  @Override
  public Duration stolenTime() {
    return container.runDelay();
  }
}
