package io.github.commskit.internal.container;

import com.github.dockerjava.transport.DockerHttpClient;
import com.github.dockerjava.transport.DockerHttpClient.Request;
import com.github.dockerjava.transport.DockerHttpClient.Response;
import com.github.dockerjava.zerodep.ZerodepDockerHttpClient;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.RuntimeLostException;
import io.github.commskit.internal.settings.ShellWords;
import io.github.commskit.internal.time.KitClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The container engine's API. Every call has a time limit, since a frozen engine never answers. */
public final class Engine implements AutoCloseable {
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);
  private static final int FIRST_ERROR = 400;
  private static final int NOT_FOUND = 404;

  private final String host;
  private final DockerHttpClient client;
  private final KitClock clock;
  private final Duration limit;
  private volatile boolean isPodman;
  private String version = "";
  private volatile @Nullable RuntimeLostException lost;

  /** Containers cannot be used here. The message is a clause that says why. */
  public static final class Unusable extends KitException {
    private static final long serialVersionUID = 1L;

    Unusable(String reason) {
      super(reason);
    }
  }

  /** The engine has answered with an error. */
  static final class Refusal extends KitException {
    private static final long serialVersionUID = 1L;

    private final int status;

    Refusal(int status, String words) {
      super(words);
      this.status = status;
    }

    boolean isNotFound() {
      return status == NOT_FOUND;
    }
  }

  private Engine(String host, KitClock clock, Duration limit) {
    this.host = host;
    this.client =
        new ZerodepDockerHttpClient.Builder()
            .dockerHost(URI.create(host.replace(" ", "%20")))
            // No TLS is spoken, and the default context would take 50 ms to read all certificates.
            // Over TCP, any context would mean HTTPS.
            .sslConfig(() -> host.startsWith("unix:") ? SSLContext.getInstance("TLS") : null)
            .build();
    this.clock = clock;
    this.limit = limit;
  }

  /** A busy engine gets half as long as a rank does to start. */
  public static Engine connect(KitClock clock, Duration startTimeout) {
    String host = EngineAddress.find(System.getenv(), Path.of("/"));
    Optional<String> refusal = EngineAddress.refusalOf(host);
    if (refusal.isPresent()) {
      throw new Unusable(refusal.get());
    }
    if (host.startsWith("tcp:")
        && !System.getenv().getOrDefault("DOCKER_TLS_VERIFY", "").isEmpty()) {
      throw new Unusable(
          "the container engine at "
              + host
              + " wants TLS, which the kit does not speak; set DOCKER_HOST to its Unix socket");
    }
    Engine engine =
        new Engine(host, clock, Collections.max(List.of(CALL_LIMIT, startTimeout.dividedBy(2))));
    try (Response ping =
        engine.open("say its version", Request.Method.GET, "/_ping", Optional.empty())) {
      engine.version =
          Optional.ofNullable(ping.getHeader("Api-Version"))
              .map(number -> "/v" + number)
              .orElse("");
      engine.isPodman = ping.getHeader("Libpod-Api-Version") != null;
      return engine;
    } catch (KitException e) {
      engine.close();
      throw new Unusable(
          e.getCause() instanceof TimeoutException
              ? "the container engine at "
                  + host
                  + " did not answer within "
                  + Text.seconds(engine.limit)
                  + "; restart it"
              : EngineAddress.notRunning(host));
    }
  }

  /** What the user types to reach this engine, however the kit has found it. */
  String command() {
    return (isPodman ? "podman --url " : "docker -H ") + ShellWords.quote(host);
  }

  /** Where the engine's socket is, or usually is. */
  List<Path> sockets() {
    return Stream.concat(
            EngineAddress.socketOf(host).stream(), Stream.of(Path.of("/run/docker.sock")))
        .toList();
  }

  /** In the containers of a rootless engine, the caller is root. */
  boolean isRootless() {
    return at(get("describe itself", "/info"), "SecurityOptions")
        .filter(options -> options.toString().contains("name=rootless"))
        .isPresent();
  }

  /**
   * Makes a call.
   *
   * @param what completes "when asked to ...", such as "start the container rank0"
   * @throws RuntimeLostException if the engine has died or does not answer, now or earlier
   */
  JsonElement get(String what, String path) {
    return call(what, Request.Method.GET, path, Optional.empty());
  }

  JsonElement post(String what, String path, Map<String, ?> body) {
    byte[] json = new Gson().toJson(body).getBytes(StandardCharsets.UTF_8);
    return call(what, Request.Method.POST, path, Optional.of(json).filter(any -> !body.isEmpty()));
  }

  void delete(String what, String path) {
    call(what, Request.Method.DELETE, path, Optional.empty());
  }

  /** For an answer that goes on for as long as a container does, or is no one JSON value. */
  Response stream(String what, String path, Optional<byte[]> body) {
    return open(what, Request.Method.POST, path, body);
  }

  /** For the one call that is answered only at a container's end, and so has no limit. */
  String awaitAnswer(String path) {
    return textOf(send(Request.Method.POST, path, Optional.empty()));
  }

  private JsonElement call(String what, Request.Method method, String path, Optional<byte[]> body) {
    return within(what, () -> JsonParser.parseString(textOf(send(method, path, body))));
  }

  private Response open(String what, Request.Method method, String path, Optional<byte[]> body) {
    return within(what, () -> send(method, path, body));
  }

  private Response send(Request.Method method, String path, Optional<byte[]> body) {
    Request.Builder request = Request.builder().method(method).path(version + path);
    body.ifPresent(
        bytes ->
            request
                .putHeader(
                    "Content-Type", bytes[0] == '{' ? "application/json" : "application/x-tar")
                .bodyBytes(bytes));
    Response response = client.execute(request.build());
    if (response.getStatusCode() >= FIRST_ERROR) {
      String text = textOf(response).strip();
      throw new Refusal(
          response.getStatusCode(),
          text.startsWith("{")
              ? at(JsonParser.parseString(text), "message")
                  .map(JsonElement::getAsString)
                  .orElse(text)
              : text);
    }
    return response;
  }

  /** Reads the answer to its end. */
  static String textOf(Response response) {
    try (response) {
      return new String(response.getBody().readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The value that these keys lead to, unless it is missing or null. */
  static Optional<JsonElement> at(JsonElement value, String... keys) {
    Optional<JsonElement> found = Optional.of(value);
    for (String key : keys) {
      found =
          found.filter(JsonElement::isJsonObject).map(object -> object.getAsJsonObject().get(key));
    }
    return found.filter(element -> !element.isJsonNull());
  }

  <T> T within(String what, Supplier<T> request) {
    RuntimeLostException earlier = lost;
    if (earlier != null) {
      throw earlier;
    }
    CompletableFuture<T> answer = Background.start(request);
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

  private RuntimeLostException lose(String how, Throwable cause) {
    RuntimeLostException loss =
        new RuntimeLostException(
            "the container engine " + how + "; restart it, and the next run removes what is left",
            cause);
    lost = loss;
    return loss;
  }

  @Override
  public void close() {
    try {
      client.close();
    } catch (IOException e) {
      throw new KitException("cannot close the connections to the container engine: " + e, e);
    }
  }
}
