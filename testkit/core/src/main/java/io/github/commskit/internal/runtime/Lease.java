package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.node.Node;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * One job's nodes. Closing it resets them and gives them back.
 *
 * @param giveBack is told whether the nodes are as they were, and so can be used again
 */
public record Lease(List<Node> nodes, Consumer<Boolean> giveBack) implements AutoCloseable {
  @Override
  public void close() {
    boolean clean = false;
    try {
      Parallel.forEach(nodes.stream().distinct().toList(), Node::reset);
      clean = true;
    } finally {
      giveBack.accept(clean);
    }
  }

  /**
   * The same lease with a node for each rank. Neighbours share one, and the last may have fewer.
   */
  public Lease forRanks(int ranks, int perNode) {
    return new Lease(
        IntStream.range(0, ranks).mapToObj(rank -> nodes.get(rank / perNode)).toList(), giveBack);
  }

  /** That of the slowest node. */
  public int slowdown() {
    return nodes.stream().mapToInt(Node::slowdown).max().orElse(1);
  }

  /** Ends the lease of nodes that may still have a fault in force. */
  public void discard() {
    giveBack.accept(false);
  }
}
