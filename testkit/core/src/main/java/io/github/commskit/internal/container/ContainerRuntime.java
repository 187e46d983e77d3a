package io.github.commskit.internal.container;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.NodeSource;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.Workshop;
import java.util.List;

/** Ranks in containers on an internal network, watched from a probe container. */
public final class ContainerRuntime implements RankRuntime {
  private final Closer closer;
  private final Probe probe;
  private final NodeSource containers;
  private final NodeSource guests;

  /** Makes the source of RDMA nodes, which should start nothing before it is asked for nodes. */
  public interface GuestFactory {
    NodeSource create(Workshop workshop, Yard yard, Probe probe, NodeSource containers);
  }

  private ContainerRuntime(Closer closer, Probe probe, NodeSource containers, NodeSource guests) {
    this.closer = closer;
    this.probe = probe;
    this.containers = containers;
    this.guests = guests;
  }

  public static ContainerRuntime start(Workshop workshop, GuestFactory guests) {
    Closer closer = new Closer();
    try {
      Engine.sweep();
      Yard yard = closer.add(new Yard());
      Probe probe = Probe.start(workshop, yard);
      closer.add(probe.agent());
      NodeSource containers = closer.add(new RankContainers(workshop, yard, probe));
      return new ContainerRuntime(
          closer, probe, containers, closer.add(guests.create(workshop, yard, probe, containers)));
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  @Override
  public String name() {
    return "container";
  }

  @Override
  public List<Node> nodes(int count) {
    return containers.nodes(count);
  }

  @Override
  public List<Node> rdmaNodes(int count) {
    return guests.nodes(count);
  }

  @Override
  public AgentClient outsider() {
    return probe.agent();
  }

  @Override
  public void close() {
    try {
      closer.close();
    } catch (RuntimeException e) {
      throw Engine.hasDied(e)
          ? new KitException(
              "the container engine died during the run; start it, and the next run removes what is"
                  + " left",
              e)
          : e;
    }
  }
}
