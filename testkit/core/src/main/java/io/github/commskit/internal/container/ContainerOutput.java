package io.github.commskit.internal.container;

import com.github.dockerjava.transport.DockerHttpClient.Response;
import com.google.gson.JsonParser;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.LogFiles;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Keeps a container's output in a file, and learns of its end. The engine forgets both. */
final class ContainerOutput {
  private final Path log;
  private volatile boolean printed;
  private volatile boolean ended;
  private volatile String status = "";

  ContainerOutput(Path log) {
    this.log = log;
  }

  /** Call it before the container starts. */
  void attach(Engine engine, String id) {
    Response output =
        engine.stream(
            "attach to a container",
            "/containers/" + id + "/attach?stream=1&stdout=1&stderr=1",
            Optional.empty());
    Background.thread("comms-container-output", () -> keep(output)).start();
  }

  /** Each piece has a header of two numbers: its stream, and its length. */
  private void keep(Response output) {
    try (output) {
      DataInputStream pieces = new DataInputStream(output.getBody());
      while (true) {
        pieces.readInt();
        Files.write(
            log,
            pieces.readNBytes(pieces.readInt()),
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
        printed = true;
      }
    } catch (IOException end) {
      ended = true;
    }
  }

  /** Call it after the container has started. */
  void followStatus(Engine engine, String id) {
    Background.thread(
            "comms-container-status",
            () -> {
              try {
                Engine.at(
                        JsonParser.parseString(engine.awaitAnswer("/containers/" + id + "/wait")),
                        "StatusCode")
                    .ifPresent(code -> status = " with status " + code);
              } catch (RuntimeException goneAlready) {
                // Its end then has no status.
              }
            })
        .start();
  }

  /** How the container has ended and what it printed last, once it has. */
  Optional<String> end() {
    // The file may have the output of an earlier container of this name.
    return ended
        ? Optional.of("its container has ended" + status + (printed ? LogFiles.tail(log) : ""))
        : Optional.empty();
  }
}
