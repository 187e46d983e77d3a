package io.github.commskit.internal.container;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.runtime.NodePool;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.runtime.RuntimeLostException;
import io.github.commskit.internal.settings.Placement;

/** Ranks in containers on an internal network, watched from a probe container. */
public final class ContainerRuntime implements RankRuntime {
  private static final int FIRST_HOSTS = 4;

  private final Closer closer = new Closer();
  private final RunContext context;
  private final Engine engine;
  private final ContainerNetwork network;
  private final TrackedConnections connections;
  private final GuestFactory guestFactory;
  private volatile Probe probe;
  private volatile Hosts hosts;

  /** Makes the source of RDMA nodes, which should start nothing before it is asked for nodes. */
  public interface GuestFactory {
    NodePool.Source<? extends Node> create(
        RunContext context, ContainerNetwork network, Probe probe, RankContainers containers);
  }

  /** The nodes that live and die with the probe. */
  private record Hosts(NodePool<?> containers, NodePool<?> guests) {}

  public ContainerRuntime(RunContext context, GuestFactory guestFactory) {
    this.context = context;
    this.guestFactory = guestFactory;
    this.engine =
        closer.add(Engine.connect(context.clock(), context.schedule().timing().startTimeout()));
    try {
      this.network = closer.add(new ContainerNetwork(engine, context));
      this.probe = Probe.start(context, network);
      closer.onClose(this::removeContainers);
      this.connections = closer.add(new TrackedConnections(context, network));
      context.progress().accept("Runtime: container");
      if (HostFiles.isTooWide(context.subject().baseDirectory(), context.subject())) {
        context
            .progress()
            .accept(
                "Ranks do not see all of "
                    + context.subject().baseDirectory()
                    + ", only the files that the command or the library names; add others with"
                    + " comms.mounts");
      }
      this.hosts = hostsAround(probe);
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  private Hosts hostsAround(Probe probe) {
    RankContainers containers =
        new RankContainers(context, new Images(engine), network, probe, connections);
    NodePool<?> pool = new NodePool<>(containers, context.progress());
    try {
      // Nearly every run needs these at once, and the agent is still starting.
      boolean forGuests = context.placement().rdma() == Placement.RdmaChoice.GUEST;
      pool.lease(forGuests ? 1 : Math.min(context.schedule().ranks(), FIRST_HOSTS)).close();
    } catch (KitException e) {
      // A probe that did not start is the better reason.
      probe.agent();
      throw e;
    }
    return new Hosts(
        pool,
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

  @Override
  public void expectOnly(int count) {
    hosts.containers().keepAtMost(count);
    hosts.guests().keepAtMost(count);
  }

  private synchronized Hosts livingHosts() {
    if (probe.hasEnded()) {
      try {
        network.removeAll(probe.containerId());
        context.progress().accept("Starting a new probe container");
        probe = Probe.start(context, network);
        hosts = hostsAround(probe);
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

  private void removeContainers() {
    try (Closer steps = new Closer()) {
      steps.onClose(() -> network.removeAll(probe.containerId()));
      steps.onClose(network::refuseStarts);
      steps.onClose(probe::endAgent);
    }
  }

  @Override
  public void close() {
    closer.close();
  }
}
