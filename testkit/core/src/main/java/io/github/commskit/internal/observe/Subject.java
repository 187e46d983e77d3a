package io.github.commskit.internal.observe;

import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import org.opentest4j.TestAbortedException;

/** A running rank program, as an observer sees it. */
public record Subject(String who, Node node, int process) {
  /** Signal 0 reaches a process without touching it. */
  public boolean isGone() {
    return node.agent().call(new Command.Signal(process, 0)) == 0;
  }

  /** Its processes with their descriptors, sockets and threads. */
  public Observation observe() {
    return look(new Command.Observe(process, true, true));
  }

  public Observation observeSockets() {
    return look(new Command.Observe(process, true, false));
  }

  /** The quickest look: what each descriptor leads to, but not a socket's state. */
  public Observation observeDescriptors() {
    return look(new Command.Observe(process, false, false));
  }

  /** Skips the scenario if the rank cannot be looked at: an unknown count must not pass for 0. */
  <R> R look(Command<R> command) {
    try {
      return node.agent().call(command);
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot look into "
              + who
              + " ("
              + e.getMessage()
              + "); run it in a container, and not set-uid");
    }
  }
}
