package io.github.commskit.internal.runtime;

import io.github.commskit.internal.agent.AgentClient;
import java.util.List;

/** A way to run ranks. It says nothing of which machine a node is on. */
public interface RankRuntime extends AutoCloseable {
  /** The name in reports. */
  String name();

  /** See {@link NodeSource#nodes}. */
  List<Node> nodes(int count);

  /** Nodes that have an RDMA device each; see {@link NodeSource#nodes}. */
  List<Node> rdmaNodes(int count);

  /** The agent from which strays come. It can reach every node. */
  AgentClient outsider();

  @Override
  void close();
}
