package io.github.commskit.internal.container;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.runtime.Owner;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.images.builder.ImageFromDockerfile;

/** The container engine: whether it can be used, its images, and what killed runs left on it. */
public final class Engine {
  static final String OWNER_LABEL = "io.github.commskit.owner";

  private static final String EMPTY_IMAGE = "comms-empty:1";

  private Engine() {}

  /** Says why containers cannot be used here, if they cannot. */
  public static Optional<String> obstacle() {
    // Testcontainers reads these from the environment alone, and without them it pulls images.
    if (!Boolean.parseBoolean(System.getenv("TESTCONTAINERS_RYUK_DISABLED"))
        || !Boolean.parseBoolean(System.getenv("TESTCONTAINERS_CHECKS_DISABLE"))
        || System.getenv("TESTCONTAINERS_HOST_OVERRIDE") == null) {
      return Optional.of(
          "outside the plugin, containers need TESTCONTAINERS_RYUK_DISABLED=true,"
              + " TESTCONTAINERS_CHECKS_DISABLE=true and TESTCONTAINERS_HOST_OVERRIDE=localhost in"
              + " the environment");
    }
    String host = Objects.requireNonNullElse(System.getenv("DOCKER_HOST"), "the default socket");
    // Testcontainers would go on to another engine than the one that the user has named.
    boolean socketMissing =
        host.startsWith("unix://") && !Files.exists(Path.of(host.substring("unix://".length())));
    if (socketMissing || !DockerClientFactory.instance().isDockerAvailable()) {
      return Optional.of(
          "no container engine answers at " + host + "; start Docker Engine or set DOCKER_HOST");
    }
    return Optional.empty();
  }

  /** An engine that is shutting down takes no new connections, but answers on old ones. */
  static boolean hasDied(RuntimeException failure) {
    if (Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(SocketException.class::isInstance)) {
      return true;
    }
    try {
      client().pingCmd().exec();
      return false;
    } catch (RuntimeException gone) {
      return true;
    }
  }

  static DockerClient client() {
    return DockerClientFactory.instance().client();
  }

  /** Where the engine's socket is, or usually is. */
  static List<Path> sockets() {
    URI host = DockerClientFactory.instance().getTransportConfig().getDockerHost();
    Path usual = Path.of("/run/docker.sock");
    return "unix".equals(host.getScheme())
        ? List.of(Path.of(host.getPath()), usual)
        : List.of(usual);
  }

  /** An image with no programs in it, built here once. */
  public static String emptyImage() {
    try {
      client().inspectImageCmd(EMPTY_IMAGE).exec();
      return EMPTY_IMAGE;
    } catch (NotFoundException notBuiltYet) {
      return new ImageFromDockerfile(EMPTY_IMAGE, false)
          .withFileFromString("Dockerfile", "FROM scratch\nCOPY .comms /.comms-image\n")
          .withFileFromString(".comms", "")
          .get();
    }
  }

  /** The variables that the user's image sets. */
  static Map<String, String> environmentOf(String image) {
    try {
      Map<String, String> environment = new TreeMap<>();
      String[] variables =
          Optional.ofNullable(client().inspectImageCmd(image).exec().getConfig())
              .map(config -> config.getEnv())
              .orElse(new String[0]);
      for (String variable : variables) {
        String[] parts = variable.split("=", 2);
        environment.put(parts[0], parts.length == 2 ? parts[1] : "");
      }
      return environment;
    } catch (DockerException e) {
      throw new KitException(
          "comms.image: the engine has no image "
              + image
              + "; comms pulls nothing, so build or pull it first",
          e);
    }
  }

  /** Removes the containers and networks of runs whose JVM is dead. */
  static void sweep() {
    client()
        .listContainersCmd()
        .withShowAll(true)
        .withLabelFilter(List.of(OWNER_LABEL))
        .exec()
        .stream()
        .filter(container -> isAbandoned(container.getLabels()))
        .forEach(
            container ->
                unlessGone(
                    () -> client().removeContainerCmd(container.getId()).withForce(true).exec()));
    client().listNetworksCmd().withFilter("label", List.of(OWNER_LABEL)).exec().stream()
        .filter(network -> isAbandoned(network.getLabels()))
        .forEach(network -> unlessGone(() -> client().removeNetworkCmd(network.getId()).exec()));
  }

  private static boolean isAbandoned(Map<String, String> labels) {
    return Owner.isDead(labels.getOrDefault(OWNER_LABEL, ""));
  }

  private static void unlessGone(Runnable removal) {
    try {
      removal.run();
    } catch (DockerException anotherRunIsAtIt) {
      // It is no part of this run, and the next one will try again.
    }
  }
}
