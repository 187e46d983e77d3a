package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.Node;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Endpoint;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Proves that a job's hosts reach each other, so that no stack is blamed for a dead network. */
public final class ReachabilityCheck {
  /** A larger job is checked along its ring and to its first rank, and not in all pairs. */
  private static final int MOST_FOR_ALL_PAIRS = 16;

  private static final Duration LIMIT = Duration.ofSeconds(10);

  private final Set<List<Node>> proven = ConcurrentHashMap.newKeySet();

  /**
   * Throws {@link RuntimeLostException} for a pair that it has not proven before, and cannot now.
   */
  public void require(List<Node> nodes) {
    Parallel.forEach(
        IntStream.range(0, nodes.size()).boxed().toList(),
        index -> requireReached(nodes.get(index), callers(nodes, index)));
  }

  /** A connection has packets in both directions, so each pair needs one. */
  private List<Node> callers(List<Node> nodes, int target) {
    return IntStream.range(target + 1, nodes.size())
        .filter(caller -> nodes.size() <= MOST_FOR_ALL_PAIRS || target == 0 || caller == target + 1)
        .mapToObj(nodes::get)
        .filter(caller -> !proven.contains(List.of(nodes.get(target), caller)))
        .toList();
  }

  private void requireReached(Node target, List<Node> callers) {
    if (callers.isEmpty()) {
      return;
    }
    AgentAccess inside = target.network().inside();
    int listener = inside.agent().nextNumber();
    try {
      Endpoint address =
          inside.call(new Command.Listen(listener, inside.anchor(), target.network().address()));
      callers.forEach(caller -> connect(caller, target, address));
    } finally {
      inside.call(new Command.HangUp(listener, false));
    }
  }

  private void connect(Node caller, Node target, Endpoint address) {
    AgentAccess from = caller.network().inside();
    int millis = (int) LIMIT.multipliedBy(caller.slowdown()).toMillis();
    try {
      from.call(
          new Command.Dial(
              from.agent().nextNumber(), from.anchor(), address, "", Command.Ending.RESET, millis));
    } catch (AgentClient.Refusal e) {
      throw new RuntimeLostException(
          "the hosts' network does not work: "
              + caller.hostName()
              + " cannot connect to "
              + target.hostName()
              + " at "
              + address
              + " ("
              + e.getMessage()
              + "); look for a firewall rule or a network policy between them",
          e);
    }
    proven.add(List.of(target, caller));
  }
}
