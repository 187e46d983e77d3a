package io.github.commskit.internal.kubernetes;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.ContainerResource;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.LogFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.AgentLocation;
import io.github.commskit.internal.runtime.RunContext;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs commands in a rank's container, through the API server. */
record PodShell(
    Cluster cluster, Pod pod, String containerName, RunContext context, Duration limit) {
  private static final int PIECE_BYTES = 64 << 10;

  String podName() {
    return pod.getMetadata().getName();
  }

  private ContainerResource container() {
    return cluster.client().pods().withName(podName()).inContainer(containerName());
  }

  /**
   * Gives a script's output. The end of the input cannot be sent, so the script must know its
   * length.
   */
  String run(String what, Path input, String script, List<String> arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] command =
        Stream.concat(Stream.of("sh", "-c", script, "sh"), arguments.stream())
            .toArray(String[]::new);
    String task = what + " the pod " + podName();
    try (ExecWatch exec =
        cluster.call(
            task,
            () ->
                container()
                    .redirectingInput()
                    .writingOutput(output)
                    .writingError(errors)
                    .exec(command))) {
      CompletableFuture<Boolean> sent = Background.start(() -> send(input, exec.getInput()));
      if (!context.clock().awaitEnd(task, limit, exec.exitCode())) {
        throw new KitException(
            "cannot "
                + task
                + " within "
                + Text.seconds(limit)
                + "; on a slow connection, raise comms.startTimeout");
      } else if (exec.exitCode().isCompletedExceptionally()
          || !Objects.equals(exec.exitCode().join(), 0)) {
        String cause =
            exec.exitCode()
                .handle((status, error) -> error == null ? "status " + status : error.toString())
                .join();
        throw new KitException(
            "cannot "
                + task
                + " ("
                + cause
                + (sent.getNow(true) ? "" : ", and the copy broke off")
                + "); its image needs sh, sleep, cat, head, tar and gzip"
                + Text.below(List.of(errors.toString(StandardCharsets.UTF_8))));
      }
      return output.toString(StandardCharsets.UTF_8);
    }
  }

  private static boolean send(Path file, OutputStream to) {
    try (InputStream in = Files.newInputStream(file)) {
      for (byte[] piece = in.readNBytes(PIECE_BYTES);
          piece.length > 0;
          piece = in.readNBytes(PIECE_BYTES)) {
        to.write(piece);
        to.flush();
      }
      return true;
    } catch (IOException | RuntimeException theScriptHasEnded) {
      return false;
    }
  }

  /** {@code end} says what has become of the pod, once the cluster knows. */
  AgentClient startAgent(List<String> command, Supplier<Optional<String>> end) {
    Path log = context.log(pod.getSpec().getHostname());
    try {
      OutputStream errors =
          Files.newOutputStream(log, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      String[] words =
          Stream.concat(Stream.of("sh", "-c", "LANG=C.UTF-8 exec \"$@\"", "sh"), command.stream())
              .toArray(String[]::new);
      ExecWatch exec =
          cluster.call(
              "start the agent in the pod " + podName(),
              () ->
                  container()
                      .redirectingInput()
                      .redirectingOutput()
                      .writingError(errors)
                      .exec(words));
      Supplier<Optional<String>> cause =
          () ->
              end.get()
                  .or(
                      () ->
                          exec.exitCode()
                              .handle(
                                  (status, error) ->
                                      Optional.ofNullable(status).filter(code -> code != 137))
                              .getNow(Optional.empty())
                              .map(
                                  status -> "it ended with status " + status + LogFiles.tail(log)));
      Closeable channel =
          () -> {
            try (errors;
                InputStream output = exec.getOutput()) {
              // Over a connection that has died, the close itself may wait.
              Background.thread("comms-pod-close", exec::close).start();
            }
          };
      return new AgentClient(
          new AgentLocation(
              "the pod " + podName() + " on the node " + pod.getSpec().getNodeName(), cause),
          exec.getOutput(),
          exec.getInput(),
          channel,
          context.clock(),
          limit);
    } catch (IOException e) {
      throw new KitException("cannot write " + log + ": " + e, e);
    }
  }

  /** What the user types to run a command here. */
  String kubectl(String command) {
    return "kubectl exec -it -n "
        + cluster.namespace()
        + " "
        + podName()
        + " -c "
        + containerName()
        + " -- "
        + command;
  }
}
