package io.github.commskit.internal.program;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.ProgramListener;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.NodeProcess;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A few lines of shell that the kit runs on a node for its own ends. They are no part of a rank.
 */
final class Script implements ProgramListener {
  private final Consumer<byte[]> output;
  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
  private final CompletableFuture<Integer> exit = new CompletableFuture<>();

  /** A script that has started, and its wait status. */
  record Running(NodeProcess process, CompletableFuture<Integer> exit, Supplier<String> errors) {}

  private Script(Consumer<byte[]> output) {
    this.output = output;
  }

  /** {@code output} is called on the thread that reads the agent's channel, and must not wait. */
  static Running start(
      RemoteShell.Host host, Consumer<byte[]> output, String text, Object... arguments) {
    Script script = new Script(output);
    List<String> command =
        Stream.concat(
                Stream.of("/bin/sh", "-c", text, "sh"), Stream.of(arguments).map(String::valueOf))
            .toList();
    NodeProcess process =
        host.node()
            .spawn(
                new Launch(
                    command,
                    Map.of("PATH", host.environment().getOrDefault("PATH", "") + ":/usr/bin:/bin"),
                    Path.of("/")),
                script);
    return new Running(process, script.exit, () -> script.errors.toString(StandardCharsets.UTF_8));
  }

  /** Runs to the end, and gives the output. */
  static String run(RemoteShell.Host host, String text, Object... arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    Running running = start(host, output::writeBytes, text, arguments);
    try {
      if (running.exit.get(host.startLimit().toMillis(), TimeUnit.MILLISECONDS) != 0) {
        throw new KitException(
            "comms.launcher needs a shell with cat and mkfifo, and on "
                + host.node().hostName()
                + " that said: "
                + running.errors.get().strip());
      }
      return output.toString(StandardCharsets.UTF_8);
    } catch (ExecutionException | TimeoutException e) {
      throw new KitException(
          "the launcher's remote shell did not get `"
              + text
              + "` done on "
              + host.node().hostName()
              + ": "
              + e,
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while waiting for the launcher's remote shell", e);
    } finally {
      running.process.kill();
    }
  }

  @Override
  public void onStdout(byte[] bytes) {
    output.accept(bytes);
  }

  @Override
  public void onStderr(byte[] bytes) {
    errors.writeBytes(bytes);
  }

  @Override
  public void onDescriptors(int count) {}

  @Override
  public void onOutOfMemory(long bytes) {}

  @Override
  public void onExit(int waitStatus) {
    exit.complete(waitStatus);
  }

  @Override
  public void onAgentLost(KitException cause) {
    exit.completeExceptionally(cause);
  }
}
