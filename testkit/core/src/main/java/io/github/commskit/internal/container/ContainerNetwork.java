package io.github.commskit.internal.container;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.Container;
import com.github.dockerjava.api.model.HostConfig;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.Owner;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.time.Polling;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** The run's internal network and all containers on it. Closing it removes them. Thread-safe. */
public final class ContainerNetwork implements AutoCloseable {
  private static final String OWNER_LABEL = "io.github.commskit.owner";
  private static final Duration REMOVAL_LIMIT = Duration.ofSeconds(30);

  private final String name = "comms-" + UUID.randomUUID();
  private final Map<String, String> labels = Map.of(OWNER_LABEL, Owner.current());
  private final Set<String> containers = ConcurrentHashMap.newKeySet();
  private final Engine engine;
  private final RunContext context;
  private final String emptyImage;

  /** Closing waits for the starts that are under way, and then refuses all others. */
  private final ReadWriteLock closing = new ReentrantReadWriteLock();

  private boolean closed;

  /**
   * A container that runs.
   *
   * @param end says how it has ended, once it has, if its output is kept
   */
  public record Started(String id, String address, Supplier<Optional<String>> end) {}

  ContainerNetwork(Engine engine, RunContext context) {
    this.engine = engine;
    this.context = context;
    removeAbandoned();
    this.emptyImage = new Images(engine).empty();
    engine.run(
        "make a network",
        client ->
            client
                .createNetworkCmd()
                .withName(name)
                .withInternal(true)
                .withLabels(labels)
                // Frames of this size let Soft-RoCE use its largest MTU, which is four times as
                // fast.
                .withOptions(Map.of("com.docker.network.driver.mtu", "4200"))
                .exec());
  }

  /** Starts a container, and keeps its output beside the reports. */
  public Started startLogged(ContainerPlan plan) {
    return start(plan, Optional.of(new ContainerOutput(context.log(plan.hostName()))));
  }

  Started start(ContainerPlan plan) {
    return start(plan, Optional.empty());
  }

  private Started start(ContainerPlan plan, Optional<ContainerOutput> output) {
    String what = "start the container " + plan.hostName();
    closing.readLock().lock();
    try {
      if (closed) {
        throw new KitException("the run has ended");
      }
      String id = engine.call(what, client -> create(client, plan));
      containers.add(id);
      output.ifPresent(kept -> kept.attach(engine, id));
      engine.run(what, client -> client.startContainerCmd(id).exec());
      output.ifPresent(kept -> kept.followStatus(engine, id));
      Supplier<Optional<String>> end = () -> output.flatMap(ContainerOutput::end);
      return new Started(id, address(id, plan, end), end);
    } catch (DockerException e) {
      throw new KitException(
          "the container " + plan.hostName() + " did not start: " + reason(e), e);
    } finally {
      closing.readLock().unlock();
    }
  }

  private String create(DockerClient client, ContainerPlan plan) {
    HostConfig host =
        HostConfig.newHostConfig()
            .withNetworkMode(name)
            .withAutoRemove(true)
            // Where the engine remaps users, the mounted files would belong to nobody.
            .withUsernsMode("host")
            .withShmSize(context.placement().shmSize())
            .withBinds(plan.binds());
    plan.host().accept(host.withTmpFs(temporaryFileSystems(plan)));
    return client
        .createContainerCmd(plan.image().orElse(emptyImage))
        .withHostName(plan.hostName())
        .withAliases(plan.hostName())
        .withLabels(labels)
        .withUser(plan.user())
        .withEnv(plan.environment().entrySet().stream().map(Object::toString).toList())
        .withEntrypoint(plan.command())
        .withCmd(List.of())
        .withHostConfig(host)
        .exec()
        .getId();
  }

  /** Ranks need their working directory also where it is too wide to be mounted. */
  private Map<String, String> temporaryFileSystems(ContainerPlan plan) {
    List<Path> bound =
        plan.binds().stream().map(bind -> Path.of(bind.getVolume().getPath())).toList();
    Map<String, String> options = new TreeMap<>();
    Path base = context.subject().baseDirectory();
    if (base.getParent() != null
        && bound.stream().noneMatch(base::startsWith)
        && HostFiles.isTooWide(base, context.subject())) {
      options.put(base.toString(), "ro,mode=755");
    }
    if (!bound.contains(Path.of("/tmp"))) {
      options.put("/tmp", "rw,exec,mode=1777,size=" + context.placement().memoryLimit());
    }
    return options;
  }

  private String address(String id, ContainerPlan plan, Supplier<Optional<String>> end) {
    Optional<String> address;
    try {
      address =
          engine
              .call("inspect a container", client -> client.inspectContainerCmd(id).exec())
              .getNetworkSettings()
              .getNetworks()
              .values()
              .stream()
              .map(network -> Objects.requireNonNullElse(network.getIpAddress(), ""))
              .filter(text -> !text.isEmpty())
              .findFirst();
    } catch (NotFoundException endedAtOnce) {
      address = Optional.empty();
    }
    return address.orElseThrow(
        () ->
            new KitException(
                "the container "
                    + plan.hostName()
                    + " did not start: "
                    + end.get().orElse("it ended at once")));
  }

  private static String reason(DockerException failure) {
    String reason = String.valueOf(failure.getMessage()).strip();
    return reason.contains("no such file")
        ? "the engine cannot see this machine's files; use an engine that runs on it, or"
            + " -Dcomms.runtime=process. It said: "
            + reason
        : reason;
  }

  /** Returns once the container is gone: until then it holds its name and the network. */
  public void remove(String id) {
    if (!Polling.holdsWithin(
        "the removal of container " + id, REMOVAL_LIMIT, () -> tryRemove(id))) {
      throw new KitException(
          "the container engine did not remove container "
              + id
              + " within "
              + Text.seconds(REMOVAL_LIMIT));
    }
    containers.remove(id);
  }

  /** An engine refuses while it is at it itself, and Podman while others share its namespace. */
  private boolean tryRemove(String id) {
    try {
      engine.run(
          "remove a container", client -> client.removeContainerCmd(id).withForce(true).exec());
      return true;
    } catch (DockerException e) {
      return e instanceof NotFoundException;
    }
  }

  /** Removes the containers and networks of runs whose JVM is dead. */
  private void removeAbandoned() {
    List<String> abandoned =
        engine
            .call(
                "list containers",
                client ->
                    client
                        .listContainersCmd()
                        .withShowAll(true)
                        .withLabelFilter(List.of(OWNER_LABEL))
                        .exec())
            .stream()
            .filter(container -> isAbandoned(container.getLabels()))
            .map(Container::getId)
            .toList();
    // A second round takes those that others depended on. What stays is tried by the next run.
    abandoned.stream().filter(id -> !tryRemove(id)).toList().forEach(this::tryRemove);
    engine
        .call(
            "list networks",
            client -> client.listNetworksCmd().withFilter("label", List.of(OWNER_LABEL)).exec())
        .stream()
        .filter(network -> isAbandoned(network.getLabels()))
        .forEach(
            network -> {
              try {
                engine.run(
                    "remove a network", client -> client.removeNetworkCmd(network.getId()).exec());
              } catch (DockerException anotherRunIsAtIt) {
                // It is no part of this run.
              }
            });
  }

  private static boolean isAbandoned(Map<String, String> labels) {
    return Owner.isDead(labels.getOrDefault(OWNER_LABEL, ""));
  }

  /** Removes all containers, this one last because the others share its PID namespace. */
  void removeAll(String last) {
    Parallel.forEach(containers.stream().filter(id -> !id.equals(last)).toList(), this::remove);
    List.copyOf(containers).forEach(this::remove);
  }

  void refuseStarts() {
    closing.writeLock().lock();
    try {
      closed = true;
    } finally {
      closing.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    refuseStarts();
    removeAll("");
    try {
      engine.run("remove the network", client -> client.removeNetworkCmd(name).exec());
    } catch (DockerException e) {
      throw new KitException("the container engine did not remove the network: " + reason(e), e);
    }
  }
}
