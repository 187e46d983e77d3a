package io.github.commskit.internal.node;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.ProgramListener;
import io.github.commskit.wire.agent.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.opentest4j.TestAbortedException;

/** A node that an agent serves. Each runtime extends it with what is special about its nodes. */
public abstract class AgentNode implements Node {
  private final String hostName;
  private final AgentAccess access;
  private final NodeNetwork network;
  private final NodeFiles files;
  private final NodeLimits limits;

  protected AgentNode(
      String hostName, NodeNetwork network, NodeFiles.Layout layout, NodeLimits limits) {
    this.hostName = hostName;
    this.access = network.inside();
    this.network = network;
    this.files = new AgentFiles(access, layout);
    this.limits = limits;
  }

  public final AgentAccess access() {
    return access;
  }

  @Override
  public final String hostName() {
    return hostName;
  }

  @Override
  public final int slowdown() {
    return limits.slowdown();
  }

  @Override
  public NodeProcess spawn(Launch launch, ProgramListener listener) {
    int number = access.agent().nextNumber();
    access.agent().subscribe(number, listener);
    try {
      access.call(
          new Command.Spawn(
              number,
              access.anchor(),
              launch.command(),
              launch.environment(),
              launch.directory().toString(),
              access.user(),
              limits.memory(),
              launch.extraDescriptors(),
              launch.traceCrashes(),
              launch.plain(),
              launch.hostPaths().stream().map(path -> path + "/").toList()));
    } catch (AgentClient.Refusal e) {
      if (Command.Spawn.LOW_LIMIT.equals(e.getMessage())) {
        throw new TestAbortedException(e.getMessage());
      }
      throw new KitException("cannot start the rank program: " + e.getMessage(), e);
    }
    return new AgentProcess(access, number, limits.memory());
  }

  @Override
  public final NodeNetwork network() {
    return network;
  }

  @Override
  public final NodeFiles files() {
    return files;
  }

  @Override
  public Optional<String> loss() {
    return access.agent().loss();
  }

  @Override
  public Duration stolenTime() {
    return Duration.ZERO;
  }

  @Override
  public final void reset() {
    access.call(new Command.KillOrphans(access.anchor()));
    if (files.layout().ownTemporary()) {
      files.clear(Path.of("/tmp"));
      files.clear(NodeFiles.SHARED_MEMORY);
    }
  }
}
