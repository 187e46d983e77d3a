package io.github.commskit.internal.container;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.runtime.NodePool;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.runtime.RuntimeLostException;

/** Ranks in containers on an internal network, watched from a probe container. */
public final class ContainerRuntime implements RankRuntime {
  private final RunContext context;
  private final Engine engine;
  private final ContainerNetwork network;
  private final GuestFactory guestFactory;
  private volatile Hosts hosts;

  /** Makes the source of RDMA nodes, which should start nothing before it is asked for nodes. */
  public interface GuestFactory {
    NodePool.Source<? extends Node> create(
        RunContext context, ContainerNetwork network, Probe probe, RankContainers containers);
  }

  /** A probe, and the nodes that live and die with it. */
  private record Hosts(Probe probe, NodePool<?> containers, NodePool<?> guests) {}

  public ContainerRuntime(RunContext context, GuestFactory guestFactory) {
    this.context = context;
    this.guestFactory = guestFactory;
    this.engine = new Engine(context.clock(), context.schedule().timing().startTimeout());
    this.network = new ContainerNetwork(engine, context);
    try {
      if (HostFiles.isTooWide(context.subject().baseDirectory(), context.subject())) {
        context
            .progress()
            .accept(
                "Ranks do not see all of "
                    + context.subject().baseDirectory()
                    + ", only the files that the command or the library names; add others with"
                    + " comms.mounts");
      }
      this.hosts = startHosts();
    } catch (RuntimeException e) {
      Closer closer = new Closer();
      closer.add(network);
      throw closer.closeAfter(e);
    }
  }

  private Hosts startHosts() {
    Probe probe = Probe.start(context, network);
    RankContainers containers = new RankContainers(context, new Images(engine), network, probe);
    return new Hosts(
        probe,
        new NodePool<>(containers, context.progress()),
        new NodePool<>(
            guestFactory.create(context, network, probe, containers), context.progress()));
  }

  @Override
  public String name() {
    return "container";
  }

  @Override
  public Lease lease(int count, boolean rdma) {
    Hosts current = livingHosts();
    return (rdma ? current.guests() : current.containers()).lease(count);
  }

  private synchronized Hosts livingHosts() {
    if (hosts.probe().agent().loss().isPresent()) {
      try {
        network.removeAll(hosts.probe().containerId());
        context.progress().accept("Starting a new probe container");
        hosts = startHosts();
      } catch (RuntimeLostException e) {
        throw e;
      } catch (KitException e) {
        throw new RuntimeLostException(
            "the container engine has ended the probe and starts no new one; restart the engine",
            e);
      }
    }
    return hosts;
  }

  @Override
  public void close() {
    Probe probe = hosts.probe();
    try (Closer closer = new Closer()) {
      closer.add(network);
      closer.onClose(() -> network.removeAll(probe.containerId()));
      closer.onClose(network::refuseStarts);
      closer.add(probe.agent());
    }
  }
}
