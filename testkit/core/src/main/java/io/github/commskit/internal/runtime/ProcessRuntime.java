package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.AgentDoor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.opentest4j.TestAbortedException;

/** Ranks as plain processes on loopback, under one agent. */
public final class ProcessRuntime implements RankRuntime {
  private static final Duration START_LIMIT = Duration.ofSeconds(60);
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(10);

  private final Closer closer;
  private final AgentClient agent;

  private ProcessRuntime(Closer closer, AgentClient agent) {
    this.closer = closer;
    this.agent = agent;
  }

  public static ProcessRuntime start(Workshop workshop) {
    Closer closer = new Closer();
    Path control = workshop.directory().control();
    Path log = control.resolve("agent.log");
    try (AgentDoor door = new AgentDoor(control.resolve("agent"))) {
      ProcessBuilder builder =
          new ProcessBuilder(workshop.programs().agent("socket", door.path()))
              .redirectErrorStream(true)
              .redirectOutput(log.toFile());
      // JNA unpacks its library there, and the home directory may be read-only.
      builder.environment().put("XDG_CACHE_HOME", control.toString());
      Process process = builder.start();
      closer.add(() -> awaitExit(process));
      return new ProcessRuntime(
          closer,
          closer.add(
              door.await(
                  "the process runtime",
                  START_LIMIT,
                  () -> process.isAlive() ? Optional.empty() : Optional.of(lastWords(log)))));
    } catch (IOException e) {
      throw closer.closeAfter(new KitException("cannot start the agent: " + e.getMessage(), e));
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  private static String lastWords(Path log) {
    try {
      return Files.readString(log).strip();
    } catch (IOException e) {
      return "it left no readable log";
    }
  }

  private static void awaitExit(Process agent) throws InterruptedException {
    if (!agent.waitFor(EXIT_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      agent.descendants().forEach(ProcessHandle::destroyForcibly);
      agent.destroyForcibly();
    }
  }

  @Override
  public String name() {
    return "process";
  }

  @Override
  public List<Node> nodes(int count) {
    return Collections.nCopies(
        count,
        new Node(Node.Kind.PROCESS, "localhost", "127.0.0.1", "lo", agent, 0, null, Map.of(), 1));
  }

  @Override
  public List<Node> rdmaNodes(int count) {
    throw new TestAbortedException(
        "RDMA needs guests in containers: start Docker Engine, and run with"
            + " -Dcomms.runtime=container -Dcomms.rdma=guest");
  }

  @Override
  public AgentClient outsider() {
    return agent;
  }

  @Override
  public void close() {
    closer.close();
  }
}
