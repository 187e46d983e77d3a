package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Capability;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.NodeSource;
import io.github.commskit.internal.runtime.Owner;
import io.github.commskit.internal.runtime.Workshop;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/**
 * One container per rank. Each holds only a sleeping process; the agent starts a scenario's rank in
 * its namespaces, which takes milliseconds where an exec through the engine takes a hundred.
 */
final class RankContainers implements NodeSource {
  private static final String MARKER = "COMMS_NODE";
  private static final Path HOST_VIEW = Path.of("/.comms");

  private final Workshop workshop;
  private final Yard yard;
  private final Probe probe;
  private final Command.User user = Owner.user();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Bind> binds;
  private final List<String> sleeper;
  private final Map<String, String> environment = new TreeMap<>();

  RankContainers(Workshop workshop, Yard yard, Probe probe) {
    this.workshop = workshop;
    this.yard = yard;
    this.probe = probe;
    this.binds = Yard.binds(HostFiles.forRanks(workshop), List.of(workshop.directory().forRanks()));
    Optional<String> image = workshop.settings().image();
    this.sleeper = image.isPresent() ? borrowedSleeper(binds) : List.of("/bin/sleep", "infinity");
    image.map(Engine::environmentOf).ifPresent(environment::putAll);
    environment.put("XDG_CACHE_HOME", "/tmp/.cache");
  }

  /** The user's image may have no programs at all, so it gets the host's sleep, loader and libc. */
  private static List<String> borrowedSleeper(List<Bind> binds) {
    Path loader = mapped("ld-");
    Path libraries = Objects.requireNonNull(mapped("libc[.-]").getParent());
    binds.add(Yard.bind(loader, HOST_VIEW.resolve("loader"), AccessMode.ro));
    binds.add(Yard.bind(libraries, HOST_VIEW.resolve("lib"), AccessMode.ro));
    binds.add(Yard.bind(Path.of("/bin/sleep"), HOST_VIEW.resolve("sleep"), AccessMode.ro));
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
  public synchronized List<Node> nodes(int count) {
    if (count > nodes.size()) {
      workshop.progress().accept("Starting " + Text.count(count - nodes.size(), "rank container"));
      nodes.addAll(
          Parallel.map(IntStream.range(nodes.size(), count).boxed().toList(), this::start));
    }
    return List.copyOf(nodes.subList(0, count));
  }

  private Node start(int index) {
    String name = "rank" + index;
    Yard.Started started =
        yard.start(
            new Yard.Plan(
                name,
                workshop.settings().image().orElseGet(Engine::emptyImage),
                sleeper,
                Map.of(MARKER, name),
                user.uid() + ":" + user.gid(),
                binds,
                host ->
                    host.withPidMode(probe.pidMode())
                        .withCapDrop(Capability.ALL)
                        .withSecurityOpts(List.of("label=disable"))));
    return new Node(
        Node.Kind.CONTAINER,
        name,
        started.address(),
        "eth0",
        probe.agent(),
        locate(name),
        user,
        Map.copyOf(environment),
        1);
  }

  /** The engine reports a container as running a moment before its program has replaced runc. */
  private int locate(String name) {
    return Awaitility.await("the first process of container " + name)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .ignoreException(AgentClient.Refusal.class)
        .until(() -> probe.agent().call(new Command.Locate(MARKER + "=" + name)), pid -> true);
  }

  @Override
  public void close() {
    // The yard removes the containers.
  }
}
