package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Volume;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.runtime.Owner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.utility.DockerImageName;

/** The run's internal network and all containers on it. Closing it removes them. */
public final class Yard implements AutoCloseable {
  private final Map<String, String> labels = Map.of(Engine.OWNER_LABEL, Owner.current());
  private final List<GenericContainer<?>> containers = new CopyOnWriteArrayList<>();
  private final Network network =
      Network.builder()
          .createNetworkCmdModifier(
              command -> {
                Map<String, String> all =
                    new HashMap<>(Objects.requireNonNullElse(command.getLabels(), Map.of()));
                all.putAll(labels);
                // Frames of this size let Soft-RoCE use its largest MTU, which is four times as
                // fast.
                command.withOptions(Map.of("com.docker.network.driver.mtu", "4200"));
                command.withInternal(true).withLabels(all);
              })
          .build();

  /**
   * How a container is made.
   *
   * @param host further settings, such as capabilities and the PID namespace
   */
  public record Plan(
      String hostName,
      String image,
      List<String> command,
      Map<String, String> environment,
      String user,
      List<Bind> binds,
      Consumer<HostConfig> host) {}

  /** A container that runs. */
  public record Started(GenericContainer<?> container, String address) {
    /** Its last output, once it has ended. */
    public Optional<String> death() {
      return container.isRunning() ? Optional.empty() : Optional.of("its container has ended");
    }
  }

  /** Binds host paths at their own names, and hides the engine's socket if it lies among them. */
  public static List<Bind> binds(List<Path> readOnly, List<Path> writable) {
    List<Bind> binds = new ArrayList<>();
    writable.forEach(path -> binds.add(bind(path, path, AccessMode.rw)));
    for (Path path : readOnly) {
      binds.add(bind(path, path, AccessMode.ro));
      Path source = HostFiles.real(path);
      Engine.sockets().stream()
          .map(HostFiles::real)
          .distinct()
          .filter(
              socket -> Files.exists(socket) && socket.startsWith(source) && !socket.equals(source))
          .forEach(
              socket ->
                  binds.add(
                      bind(
                          Path.of("/dev/null"),
                          path.resolve(source.relativize(socket)),
                          AccessMode.ro)));
    }
    binds.removeIf(
        bind ->
            Engine.sockets().stream()
                .anyMatch(
                    socket ->
                        HostFiles.real(socket).equals(HostFiles.real(Path.of(bind.getPath())))));
    return binds;
  }

  static Bind bind(Path source, Path target, AccessMode mode) {
    if (source.toString().contains(":")) {
      throw new KitException(
          "the engine cannot mount " + source + ", because of the colon in its path");
    }
    return new Bind(source.toString(), new Volume(target.toString()), mode);
  }

  public Started start(Plan plan) {
    GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(plan.image()));
    container.withImagePullPolicy(image -> false);
    container.setNetwork(network);
    container.setNetworkAliases(List.of(plan.hostName()));
    container
        .withLabels(labels)
        .withEnv(plan.environment())
        .withCreateContainerCmdModifier(
            command -> {
              command
                  .withHostName(plan.hostName())
                  .withUser(plan.user())
                  .withEntrypoint(plan.command())
                  .withCmd(List.of())
                  .withExposedPorts(List.of());
              HostConfig host = Objects.requireNonNull(command.getHostConfig());
              host.withAutoRemove(true).withBinds(plan.binds());
              if (plan.binds().stream()
                  .noneMatch(bind -> bind.getVolume().getPath().equals("/tmp"))) {
                host.withTmpFs(Map.of("/tmp", "rw,exec,mode=1777"));
              }
              plan.host().accept(host);
            });
    containers.add(container);
    try {
      container.start();
    } catch (RuntimeException e) {
      throw new KitException(
          "the container " + plan.hostName() + " did not start: " + reason(e), e);
    }
    return new Started(
        container,
        container
            .getContainerInfo()
            .getNetworkSettings()
            .getNetworks()
            .values()
            .iterator()
            .next()
            .getIpAddress());
  }

  private static String reason(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String reason = String.valueOf(root.getMessage()).strip();
    return reason.contains("no such file")
        ? "the engine cannot see this machine's files; use an engine that runs on it, or"
            + " -Dcomms.runtime=process. It said: "
            + reason
        : reason;
  }

  @Override
  public void close() {
    try (network) {
      Parallel.map(containers, Yard::remove);
    }
  }

  /** A container whose process has ended removes itself, and holds the network until it is gone. */
  private static boolean remove(GenericContainer<?> container) {
    String id = container.getContainerId();
    container.stop();
    if (id != null) {
      Awaitility.await("the removal of container " + id)
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(25))
          .atMost(Duration.ofSeconds(30))
          .until(
              () ->
                  Engine.client()
                      .listContainersCmd()
                      .withShowAll(true)
                      .withIdFilter(List.of(id))
                      .exec()
                      .isEmpty());
    }
    return true;
  }
}
