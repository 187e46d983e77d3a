package io.github.commskit.internal.container;

import com.google.gson.JsonElement;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.Owner;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.Command;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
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
  private final Command.User user;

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
    CompletableFuture<Boolean> rootless = Background.start(engine::isRootless);
    removeAbandoned();
    this.emptyImage = new Images(engine).empty();
    this.user = Background.join(rootless) ? new Command.User(0, 0, List.of()) : Owner.user();
    engine.post(
        "make a network",
        "/networks/create",
        Map.of(
            "Name",
            name,
            "Internal",
            true,
            "Labels",
            labels,
            // Frames of this size let Soft-RoCE use its largest MTU, which is four times as fast.
            "Options",
            Map.of("com.docker.network.driver.mtu", "4200")));
  }

  /** The caller, as the containers know it. */
  public Command.User user() {
    return user;
  }

  /** Starts a container, and keeps its output beside the reports. */
  public Started startLogged(ContainerPlan plan) {
    return start(plan, Optional.of(new ContainerOutput(context.log(plan.hostName()))));
  }

  /** Runs a container in the engine's own network namespace, and says how it has ended. */
  String runOnTheHostNetwork(ContainerPlan plan) {
    ContainerOutput output = new ContainerOutput(context.log(plan.hostName()));
    String id = launch(plan, Optional.of(output), false);
    Polling.holdsWithin(
        "the end of " + plan.hostName(),
        context.schedule().timing().start(1),
        () -> output.end().isPresent());
    String end = output.end().orElse("its container did not end");
    remove(id);
    return end;
  }

  Started start(ContainerPlan plan) {
    return start(plan, Optional.empty());
  }

  private Started start(ContainerPlan plan, Optional<ContainerOutput> output) {
    String id = launch(plan, output, true);
    Supplier<Optional<String>> end = () -> output.flatMap(ContainerOutput::end);
    return new Started(id, address(id, plan, end), end);
  }

  private String launch(ContainerPlan plan, Optional<ContainerOutput> output, boolean inNetwork) {
    String what = "start the container " + plan.hostName();
    closing.readLock().lock();
    try {
      if (closed) {
        throw new KitException("the run has ended");
      }
      String id = create(what, plan, inNetwork);
      containers.add(id);
      output.ifPresent(kept -> kept.attach(engine, id));
      engine.post(what, "/containers/" + id + "/start", Map.of());
      output.ifPresent(kept -> kept.followStatus(engine, id));
      return id;
    } catch (Engine.Refusal e) {
      String reason = String.valueOf(e.getMessage());
      throw reason.matches("(?s).*(source path does not exist|statfs.*no such file).*")
          ? new Engine.Unusable(
              "the container engine cannot see this machine's files, as in a devcontainer or a job"
                  + " in a container; use an engine that runs beside the build. It said: "
                  + reason)
          : new KitException("the container " + plan.hostName() + " did not start: " + reason, e);
    } finally {
      closing.readLock().unlock();
    }
  }

  private String create(String what, ContainerPlan plan, boolean inNetwork) {
    List<Path> sockets = engine.sockets().stream().map(HostFiles::real).distinct().toList();
    Map<String, Object> host = new HashMap<>(plan.host());
    host.put("NetworkMode", inNetwork ? name : "host");
    host.put("AutoRemove", true);
    // Where the engine remaps users, the mounted files would belong to nobody.
    host.put("UsernsMode", "host");
    host.put("ShmSize", context.placement().shmSize());
    host.put(
        "Mounts",
        plan.mounts().stream()
            .flatMap(mount -> mount.without(sockets))
            .map(Mount::forTheEngine)
            .toList());
    host.put("Tmpfs", temporaryFileSystems(plan));
    JsonElement made =
        engine.post(
            what,
            "/containers/create",
            Map.of(
                "Image", plan.image().orElse(emptyImage),
                "Hostname", plan.hostName(),
                "Labels", labels,
                "User", plan.user(),
                "Env", plan.environment().entrySet().stream().map(Object::toString).toList(),
                "Entrypoint", plan.command(),
                "Cmd", List.of(),
                // An image's check is for its own program, which does not run here.
                "Healthcheck", Map.of("Test", List.of("NONE")),
                "HostConfig", host,
                "NetworkingConfig",
                    Map.of(
                        "EndpointsConfig",
                        inNetwork
                            ? Map.of(name, Map.of("Aliases", List.of(plan.hostName())))
                            : Map.of())));
    return Engine.at(made, "Id").orElseThrow().getAsString();
  }

  /** Ranks need their working directory also where it is too wide to be mounted. */
  private Map<String, String> temporaryFileSystems(ContainerPlan plan) {
    List<Path> bound = plan.mounts().stream().map(Mount::target).toList();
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
          Engine.at(
                  engine.get("inspect a container", "/containers/" + id + "/json"),
                  "NetworkSettings",
                  "Networks",
                  name,
                  "IPAddress")
              .map(JsonElement::getAsString)
              .filter(text -> !text.isEmpty());
    } catch (Engine.Refusal endedAtOnce) {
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
      engine.delete("remove a container", "/containers/" + id + "?force=1");
      return true;
    } catch (Engine.Refusal e) {
      return e.isNotFound();
    }
  }

  /** Removes the containers and networks of runs whose JVM is dead. */
  private void removeAbandoned() {
    // A second round takes those that others depended on. What stays is tried by the next run.
    abandoned("/containers/json?all=1&").stream()
        .filter(id -> !tryRemove(id))
        .toList()
        .forEach(this::tryRemove);
    for (String network : abandoned("/networks?")) {
      try {
        engine.delete("remove a network", "/networks/" + network);
      } catch (Engine.Refusal anotherRunIsAtIt) {
        // It is no part of this run.
      }
    }
  }

  private List<String> abandoned(String listing) {
    String labelled =
        URLEncoder.encode("{\"label\":[\"" + OWNER_LABEL + "\"]}", StandardCharsets.UTF_8);
    return Engine.at(
            engine.get("list what earlier runs have left", listing + "filters=" + labelled))
        .stream()
        .flatMap(all -> all.getAsJsonArray().asList().stream())
        .filter(
            thing ->
                Engine.at(thing, "Labels", OWNER_LABEL)
                    .filter(owner -> Owner.isDead(owner.getAsString()))
                    .isPresent())
        .flatMap(thing -> Engine.at(thing, "Id").stream())
        .map(JsonElement::getAsString)
        .toList();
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
      engine.delete("remove the network", "/networks/" + name);
    } catch (Engine.Refusal e) {
      throw new KitException(
          "the container engine did not remove the network: " + e.getMessage(), e);
    }
  }

  String engineCommand() {
    return engine.command();
  }
}
