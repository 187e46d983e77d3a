package io.github.commskit.internal.node;

import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.wire.agent.Command;
import org.jspecify.annotations.Nullable;

/**
 * How an agent gets at a node.
 *
 * @param anchor a process whose namespaces are the node's, or 0 for the agent's own
 * @param user whom ranks run as, or null for the agent's user
 */
public record AgentAccess(AgentClient agent, int anchor, Command.@Nullable User user) {
  /** The place where the agent itself runs. */
  public static AgentAccess of(AgentClient agent) {
    return new AgentAccess(agent, 0, null);
  }

  public <R> R call(Command<R> command) {
    return agent.call(command);
  }
}
