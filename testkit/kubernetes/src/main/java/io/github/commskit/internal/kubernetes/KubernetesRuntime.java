package io.github.commskit.internal.kubernetes;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.runtime.ClusterRuntimeFactory;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.runtime.NodePool;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.RunContext;
import java.util.OptionalInt;
import org.opentest4j.TestAbortedException;

/** Ranks in pods, each with an agent of its own. It shares no file with the build. */
public final class KubernetesRuntime implements RankRuntime {
  private final Closer closer = new Closer();
  private final boolean asksForResources;
  private final OwnerJob owner;
  private final NodePool<PodNode> pool;

  /** Found as a service. */
  public static final class Factory implements ClusterRuntimeFactory {
    @Override
    public RankRuntime start(RunContext context) {
      return new KubernetesRuntime(context);
    }
  }

  private KubernetesRuntime(RunContext context) {
    try {
      Cluster cluster = closer.add(Cluster.of(context.placement().namespace()));
      context.progress().accept("Runtime: kubernetes, " + cluster);
      PodTemplate template = PodTemplate.read(context.placement(), cluster.namespace());
      Bundle bundle = Bundle.of(context);
      template.requireOwnVolumes(bundle.directories());
      asksForResources = template.asksForResources();
      cluster.requirePermissions();
      owner = closer.add(OwnerJob.create(cluster, template));
      RankPods pods = closer.add(new RankPods(context, cluster, owner, template, bundle));
      pool = new NodePool<>(pods, context.progress());
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  @Override
  public String name() {
    return "kubernetes";
  }

  @Override
  public Lease lease(int count, boolean rdma) {
    owner.requireAlive();
    Lease lease = pool.lease(count);
    if (rdma && lease.nodes().stream().anyMatch(node -> node.rdma().isEmpty())) {
      lease.close();
      throw new TestAbortedException(
          "the pods have no RDMA device; ask for yours in comms.podTemplate, or set"
              + " comms.rdma=off");
    }
    return lease;
  }

  @Override
  public OptionalInt usualParallelism() {
    // A cluster may have such resources as RDMA devices for only one job.
    return OptionalInt.of(asksForResources ? 1 : 2);
  }

  @Override
  public void close() {
    closer.close();
  }
}
