package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.LogFiles;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.AgentListener;
import io.github.commskit.internal.agent.AgentLocation;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.AgentNode;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.node.RdmaDevice;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.opentest4j.TestAbortedException;

/** Ranks as plain processes on loopback, under one agent. */
public final class ProcessRuntime implements RankRuntime {
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(10);
  private static final String NO_NETWORK =
      "process ranks have no network of their own to change; start a container engine, and run with"
          + " -Dcomms.runtime=container";

  private final Closer closer = new Closer();
  private final RunContext context;
  private LocalNode node;

  /** The machine itself, which all ranks share. */
  private static final class LocalNode extends AgentNode {
    LocalNode(RunContext context, AgentAccess access) {
      super(
          "localhost",
          new NodeNetwork(
              "127.0.0.1", "lo", access, Optional.empty(), true, Optional.of(NO_NETWORK)),
          new NodeFiles.Layout(
              context.directory().forRanks(), true, false, context.programs().local(), Map.of()),
          context.limits());
    }

    @Override
    public Optional<RdmaDevice> rdma() {
      return Optional.empty();
    }

    @Override
    public String debugCommand(int pid) {
      return (Owner.user().uid() == 0 ? "" : "sudo ") + "gdb -p " + pid;
    }
  }

  public ProcessRuntime(RunContext context) {
    this.context = context;
    try {
      this.node = startAgent();
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  private LocalNode startAgent() {
    Path control = context.directory().control();
    Path log = context.log("agent");
    try (AgentListener listener = new AgentListener(control.resolve("agent"))) {
      ProcessBuilder builder =
          new ProcessBuilder(context.programs().local().agent("socket", listener.path().toString()))
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
      // JNA unpacks its library there, and the home directory may be read-only.
      builder.environment().put("XDG_CACHE_HOME", control.toString());
      Process process = builder.start();
      closer.add(() -> awaitExit(process));
      AgentLocation location =
          new AgentLocation(
              "the process runtime",
              () ->
                  process.isAlive()
                      ? Optional.empty()
                      : Optional.of(
                          "it ended with status " + process.exitValue() + LogFiles.tail(log)));
      AgentClient agent =
          closer.add(
              listener.await(location, context.schedule().timing().start(1), context.clock()));
      return new LocalNode(context, AgentAccess.of(agent));
    } catch (IOException e) {
      throw new KitException("cannot start the agent: " + e.getMessage(), e);
    }
  }

  private void awaitExit(Process agent) throws InterruptedException {
    if (!agent.waitFor(EXIT_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      agent.descendants().forEach(ProcessHandle::destroyForcibly);
      agent.destroyForcibly();
    }
    killAbandonedRanks();
  }

  /** An agent that was killed could not end its ranks. They are known by this run's directory. */
  private void killAbandonedRanks() {
    String mark = "\0COMMS_CACHE_DIR=" + context.directory().forRanks() + "/";
    ProcessHandle.allProcesses()
        .filter(process -> ("\0" + environmentOf(process)).contains(mark))
        .forEach(ProcessHandle::destroyForcibly);
  }

  private static String environmentOf(ProcessHandle process) {
    try {
      return new String(
          Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ")),
          StandardCharsets.UTF_8);
    } catch (IOException goneOrAnotherUsers) {
      return "";
    }
  }

  @Override
  public String name() {
    return "process";
  }

  @Override
  public synchronized Lease lease(int count, boolean rdma) {
    if (rdma) {
      throw new TestAbortedException(
          "RDMA needs guests in containers: start a container engine, and run with"
              + " -Dcomms.runtime=container -Dcomms.rdma=guest");
    }
    if (node.loss().isPresent()) {
      context.progress().accept("Starting a new agent");
      try {
        closer.close();
        node = startAgent();
      } catch (KitException e) {
        throw new RuntimeLostException(String.valueOf(e.getMessage()), e);
      }
    }
    return new Lease(Collections.nCopies(count, node), clean -> {});
  }

  @Override
  public boolean sharesHosts() {
    return true;
  }

  @Override
  public void close() {
    closer.close();
  }
}
