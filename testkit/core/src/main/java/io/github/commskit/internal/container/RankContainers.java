package io.github.commskit.internal.container;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.runtime.NodePool;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.runtime.SharedLibraries;
import io.github.commskit.wire.agent.Command;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One container per rank. Each holds only a sleeping process; the agent starts a scenario's rank in
 * its namespaces, which takes milliseconds where an exec through the engine takes a hundred.
 */
public final class RankContainers implements NodePool.Source<ContainerNode> {
  private static final Path HOST_VIEW = Path.of("/.comms");

  private final RunContext context;
  private final ContainerNetwork network;
  private final Probe probe;
  private final TrackedConnections connections;
  private final List<Mount> mounts;
  private final List<String> sleeper;
  private final Map<String, String> environment = new TreeMap<>();

  RankContainers(
      RunContext context,
      Images images,
      ContainerNetwork network,
      Probe probe,
      TrackedConnections connections) {
    this.context = context;
    this.network = network;
    this.probe = probe;
    this.connections = connections;
    this.mounts =
        new ArrayList<>(
            Mount.of(HostFiles.forRanks(context), List.of(context.directory().forRanks())));
    Optional<String> image = context.placement().image();
    this.sleeper = image.isPresent() ? borrowedSleeper(mounts) : List.of("/bin/sleep", "infinity");
    image.map(images::environmentOf).ifPresent(environment::putAll);
    environment.put("XDG_CACHE_HOME", "/tmp/.cache");
  }

  /**
   * The user's image may have no programs at all, so it gets the host's shell, loader and libc. A
   * shell that stops itself serves, and the sleep of uutils refuses to start through the loader.
   */
  private static List<String> borrowedSleeper(List<Mount> mounts) {
    mounts.add(new Mount(SharedLibraries.loader(), HOST_VIEW.resolve("loader"), false));
    mounts.add(new Mount(SharedLibraries.systemDirectory(), HOST_VIEW.resolve("lib"), false));
    mounts.add(new Mount(Path.of("/bin/sh"), HOST_VIEW.resolve("sh"), false));
    return List.of(
        HOST_VIEW + "/loader",
        "--library-path",
        HOST_VIEW + "/lib",
        HOST_VIEW + "/sh",
        "-c",
        "while kill -STOP $$; do :; done");
  }

  @Override
  public List<ContainerNode> start(List<Integer> numbers) {
    if (numbers.get(0) < context.schedule().ranks()) {
      context.progress().accept("Starting " + Text.count(numbers.size(), "rank container"));
    }
    return Parallel.map(numbers, number -> start("rank" + number));
  }

  public ContainerNode start(String hostName) {
    Command.User user = network.user();
    ContainerNetwork.Started started =
        network.start(
            new ContainerPlan(
                hostName,
                context.placement().image(),
                sleeper,
                Probe.marker(hostName),
                user.uid() + ":" + user.gid(),
                mounts,
                Map.of(
                    "PidMode",
                    probe.pidMode(),
                    "CapDrop",
                    List.of("ALL"),
                    // A filter is costly to compile, and would hold only for the sleeping process.
                    "SecurityOpt",
                    List.of("label=disable", "seccomp=unconfined"))));
    AgentAccess access =
        new AgentAccess(
            probe.agent(), probe.locate(hostName, context.schedule().timing().start(1)), user);
    NodeNetwork own =
        NodeNetwork.ofItsOwn(started.address(), access, AgentAccess.of(probe.agent()));
    connections.follow(own);
    return new ContainerNode(
        hostName,
        started.id(),
        probe,
        own,
        new NodeFiles.Layout(
            context.directory().forRanks(),
            true,
            true,
            context.programs().local(),
            Map.copyOf(environment)),
        context.limits());
  }

  @Override
  public void remove(ContainerNode node) {
    network.remove(node.containerId());
  }
}
