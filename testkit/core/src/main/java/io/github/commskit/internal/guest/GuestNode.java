package io.github.commskit.internal.guest;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.node.AgentNode;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeLimits;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.RdmaDevice;
import java.time.Duration;
import java.util.Optional;

/** A guest with an rxe device. */
final class GuestNode extends AgentNode {
  private static final int FIRST_DEBUG_PORT = 12_000;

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

  /** A guest has no terminal, so gdb talks to a server in it, which ends with the scenario. */
  @Override
  public String debugCommand(int pid) {
    int port = FIRST_DEBUG_PORT + pid % 1000;
    String server = "gdbserver --once --attach :" + port + " " + pid;
    try {
      network()
          .run(
              "sh",
              "-c",
              "command -v gdbserver && setsid -f " + server + " </dev/null >/dev/null 2>&1");
    } catch (KitException missing) {
      return "# gdb reaches a guest through gdbserver: sudo apt-get install gdbserver";
    }
    return container
        .probe()
        .gdbCommand("-ex 'target remote " + network().address() + ":" + port + "'");
  }
}
