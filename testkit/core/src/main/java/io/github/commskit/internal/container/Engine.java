package io.github.commskit.internal.container;

import com.github.dockerjava.api.DockerClient;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.RuntimeLostException;
import io.github.commskit.internal.time.KitClock;
import java.io.IOException;
import java.net.BindException;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;

/** The container engine. Every call to it has a time limit, since a frozen one never answers. */
public final class Engine {
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);

  private final KitClock clock;
  private final Duration limit;
  private volatile @Nullable RuntimeLostException lost;

  /** A busy engine gets as long as a rank does to start. */
  Engine(KitClock clock, Duration startTimeout) {
    this.clock = clock;
    this.limit = Collections.max(List.of(CALL_LIMIT, startTimeout.dividedBy(2)));
  }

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
    Optional<String> named =
        Optional.ofNullable(System.getenv("DOCKER_HOST")).filter(host -> !host.isBlank());
    String host = named.orElse("unix:///var/run/docker.sock");
    Optional<String> refusal = host.startsWith("unix://") ? socketRefusal(host) : Optional.empty();
    // Testcontainers would go on to another engine than the one that the user has named.
    if (named.isPresent() && refusal.isPresent()) {
      return refusal;
    }
    try {
      return Background.start(() -> DockerClientFactory.instance().isDockerAvailable())
              .get(CALL_LIMIT.toSeconds(), TimeUnit.SECONDS)
          ? Optional.empty()
          : refusal.or(() -> Optional.of(notRunning(host)));
    } catch (TimeoutException | ExecutionException e) {
      return Optional.of(
          "the container engine at "
              + host
              + " did not answer within "
              + Text.seconds(CALL_LIMIT)
              + "; restart it");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while looking for a container engine", e);
    }
  }

  private static Optional<String> socketRefusal(String host) {
    Path socket = Path.of(host.substring("unix://".length()));
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
      return Optional.empty();
    } catch (IOException e) {
      boolean forbidden =
          e instanceof BindException || (Files.exists(socket) && !Files.isWritable(socket));
      return Optional.of(
          forbidden
              ? "you have no permission to use the container engine at "
                  + socket
                  + "; join its group with `sudo usermod -aG docker $USER`, and log in again"
              : notRunning(host));
    }
  }

  private static String notRunning(String host) {
    return "no container engine answers at " + host + "; start Docker Engine or set DOCKER_HOST";
  }

  /** Where the engine's socket is, or usually is. */
  static List<Path> sockets() {
    URI host = DockerClientFactory.instance().getTransportConfig().getDockerHost();
    Path usual = Path.of("/run/docker.sock");
    return "unix".equals(host.getScheme())
        ? List.of(Path.of(host.getPath()), usual)
        : List.of(usual);
  }

  /**
   * Makes a call. The engine's refusal comes as a {@link DockerException}.
   *
   * @param what completes "while it was to ...", such as "start the container rank0"
   * @throws RuntimeLostException if the engine has died or does not answer, now or earlier
   */
  <T> T call(String what, Function<DockerClient, T> request) {
    RuntimeLostException earlier = lost;
    if (earlier != null) {
      throw earlier;
    }
    CompletableFuture<T> answer =
        Background.start(() -> request.apply(DockerClientFactory.instance().client()));
    if (!clock.awaitEnd("the container engine", limit, answer)) {
      throw lose(
          "did not answer within "
              + Text.seconds(limit)
              + " when asked to "
              + what
              + " (if it is only busy, raise comms.startTimeout)",
          new TimeoutException());
    }
    try {
      return Background.join(answer);
    } catch (RuntimeException e) {
      if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
          .anyMatch(IOException.class::isInstance)) {
        throw lose("died during the run", e);
      }
      throw e;
    }
  }

  void run(String what, Consumer<DockerClient> request) {
    call(
        what,
        client -> {
          request.accept(client);
          return true;
        });
  }

  private RuntimeLostException lose(String how, Throwable cause) {
    RuntimeLostException loss =
        new RuntimeLostException(
            "the container engine " + how + "; restart it, and the next run removes what is left",
            cause);
    lost = loss;
    return loss;
  }
}
