package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Capability;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeLimits;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.runtime.NodePool;
import io.github.commskit.internal.runtime.Owner;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * One container per rank. Each holds only a sleeping process; the agent starts a scenario's rank in
 * its namespaces, which takes milliseconds where an exec through the engine takes a hundred.
 */
public final class RankContainers implements NodePool.Source<ContainerNode> {
  private static final Path HOST_VIEW = Path.of("/.comms");

  private final RunContext context;
  private final ContainerNetwork network;
  private final Probe probe;
  private final Command.User user = Owner.user();
  private final List<Bind> binds;
  private final List<String> sleeper;
  private final Map<String, String> environment = new TreeMap<>();

  RankContainers(RunContext context, Images images, ContainerNetwork network, Probe probe) {
    this.context = context;
    this.network = network;
    this.probe = probe;
    this.binds = Binds.of(HostFiles.forRanks(context), List.of(context.directory().forRanks()));
    Optional<String> image = context.settings().image();
    this.sleeper = image.isPresent() ? borrowedSleeper(binds) : List.of("/bin/sleep", "infinity");
    image.map(images::environmentOf).ifPresent(environment::putAll);
    environment.put("XDG_CACHE_HOME", "/tmp/.cache");
  }

  /** The user's image may have no programs at all, so it gets the host's sleep, loader and libc. */
  private static List<String> borrowedSleeper(List<Bind> binds) {
    Path loader = mapped("ld-");
    Path libraries = Objects.requireNonNull(mapped("libc[.-]").getParent());
    binds.add(Binds.bind(loader, HOST_VIEW.resolve("loader"), AccessMode.ro));
    binds.add(Binds.bind(libraries, HOST_VIEW.resolve("lib"), AccessMode.ro));
    binds.add(Binds.bind(Path.of("/bin/sleep"), HOST_VIEW.resolve("sleep"), AccessMode.ro));
    return List.of(
        HOST_VIEW + "/loader",
        "--library-path",
        HOST_VIEW + "/lib",
        HOST_VIEW + "/sleep",
        "infinity");
  }

  private static Path mapped(String nameStart) {
    try {
      return Pattern.compile(" (/\\S*/" + nameStart + "[^/\\s]*)$", Pattern.MULTILINE)
          .matcher(Files.readString(Path.of("/proc/self/maps")))
          .results()
          .map(found -> Path.of(found.group(1)))
          .findFirst()
          .orElseThrow(() -> new KitException("comms.image needs a host with the GNU C library"));
    } catch (IOException e) {
      throw new KitException("cannot read /proc/self/maps: " + e, e);
    }
  }

  @Override
  public List<ContainerNode> start(List<Integer> numbers) {
    if (numbers.get(0) < context.settings().ranks()) {
      context.progress().accept("Starting " + Text.count(numbers.size(), "rank container"));
    }
    return Parallel.map(numbers, number -> start("rank" + number));
  }

  public ContainerNode start(String hostName) {
    ContainerNetwork.Started started =
        network.start(
            new ContainerPlan(
                hostName,
                context.settings().image(),
                sleeper,
                Probe.marker(hostName),
                user.uid() + ":" + user.gid(),
                binds,
                host ->
                    host.withPidMode(probe.pidMode())
                        .withCapDrop(Capability.ALL)
                        .withSecurityOpts(List.of("label=disable"))));
    NodeLimits limits = context.limits();
    AgentAccess access =
        new AgentAccess(probe.agent(), probe.locate(hostName, limits.timing().start(1)), user);
    return new ContainerNode(
        hostName,
        started.id(),
        probe,
        NodeNetwork.ofItsOwn(started.address(), access, AgentAccess.of(probe.agent())),
        new NodeFiles.Layout(
            context.directory().forRanks(),
            true,
            true,
            context.programs().local(),
            Map.copyOf(environment)),
        limits);
  }

  @Override
  public void remove(ContainerNode node) {
    network.remove(node.containerId());
  }
}
