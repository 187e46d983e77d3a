package io.github.commskit.internal.kubernetes;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.ProgramListener;
import io.github.commskit.internal.node.AgentNode;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeLimits;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.NodeProcess;
import io.github.commskit.internal.node.RdmaDevice;
import io.github.commskit.wire.agent.Command;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A rank's pod. Its ranks run as the agent's user, so that no privilege is needed to watch them.
 */
final class PodNode extends AgentNode {
  private static final List<String> MEMORY_EVENTS =
      List.of("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control");

  private final List<String> killsAtStart;
  private final PodShell shell;
  private final PodContents contents;
  private final Supplier<Optional<String>> end;

  PodNode(
      PodShell shell,
      NodeNetwork network,
      PodContents contents,
      NodeLimits limits,
      Supplier<Optional<String>> end) {
    super(
        shell.pod().getSpec().getHostname(),
        network,
        new NodeFiles.Layout(
            Bundle.HOME.resolve("scratch"),
            false,
            true,
            contents.programs(),
            contents.environment()),
        limits);
    this.shell = shell;
    this.contents = contents;
    this.end = end;
    this.killsAtStart = outOfMemoryKills();
  }

  String podName() {
    return shell.podName();
  }

  @Override
  public NodeProcess spawn(Launch launch, ProgramListener listener) {
    return super.spawn(contents.adapt(launch), listener);
  }

  @Override
  public Optional<RdmaDevice> rdma() {
    return contents.hasRdma() ? Optional.of(new RdmaDevice(network())) : Optional.empty();
  }

  @Override
  public Optional<String> loss() {
    try {
      return end.get()
          .or(super::loss)
          .or(
              () ->
                  outOfMemoryKills().equals(killsAtStart)
                      ? Optional.empty()
                      : Optional.of(
                          "the kernel killed a process in the pod "
                              + podName()
                              + " for lack of memory; raise its limit in comms.podTemplate"));
    } catch (KitException agentLost) {
      return end.get().or(super::loss);
    }
  }

  /** The kernel may kill a rank alone, and the pod then shows nothing of it. */
  private List<String> outOfMemoryKills() {
    List<String> command = Stream.concat(Stream.of("cat"), MEMORY_EVENTS.stream()).toList();
    return access()
        .call(new Command.RunTool(0, command, ""))
        .output()
        .lines()
        .filter(line -> line.startsWith("oom_kill "))
        .toList();
  }

  @Override
  public String debugCommand(int pid) {
    return shell.kubectl("gdb -p " + pid);
  }
}
