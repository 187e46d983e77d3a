package io.github.commskit.internal.container;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.WaitResponse;
import io.github.commskit.internal.LogFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Keeps a container's output in a file, and learns of its end. The engine forgets both. */
final class ContainerOutput {
  private final Path log;
  private volatile boolean ended;
  private volatile String status = "";

  ContainerOutput(Path log) {
    this.log = log;
  }

  /** Call it before the container starts. */
  void attach(Engine engine, String id) {
    engine.run(
        "attach to a container",
        client -> {
          try {
            client
                .attachContainerCmd(id)
                .withStdOut(true)
                .withStdErr(true)
                .withFollowStream(true)
                .exec(new Writer())
                .awaitStarted();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
  }

  /** Call it after the container has started. */
  void followStatus(Engine engine, String id) {
    engine.run(
        "watch a container",
        client ->
            client
                .waitContainerCmd(id)
                .exec(
                    new ResultCallback.Adapter<WaitResponse>() {
                      @Override
                      public void onNext(WaitResponse response) {
                        status = " with status " + response.getStatusCode();
                      }
                    }));
  }

  /** How the container has ended and what it printed last, once it has. */
  Optional<String> end() {
    return ended
        ? Optional.of("its container has ended" + status + LogFiles.tail(log))
        : Optional.empty();
  }

  private final class Writer extends ResultCallback.Adapter<Frame> {
    @Override
    public void onNext(Frame frame) {
      try {
        Files.write(log, frame.getPayload(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      } catch (IOException e) {
        onError(e);
      }
    }

    @Override
    public void close() throws IOException {
      ended = true;
      super.close();
    }
  }
}
