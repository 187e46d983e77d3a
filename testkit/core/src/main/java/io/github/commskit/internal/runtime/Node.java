package io.github.commskit.internal.runtime;

import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.wire.agent.Command;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A place for one rank. It lives for the run.
 *
 * @param anchor a process whose namespaces the rank joins, or 0 for the agent's own
 * @param user whom the rank runs as, or null for the agent's user
 * @param environment what this place needs set, over the caller's variables
 * @param slowdown how many times longer things may take here; above 1 under emulation
 */
public record Node(
    Kind kind,
    String hostName,
    String address,
    String interfaceName,
    AgentClient agent,
    int anchor,
    Command.@Nullable User user,
    Map<String, String> environment,
    int slowdown) {
  /** What surrounds a rank. */
  public enum Kind {
    PROCESS,
    CONTAINER,
    GUEST
  }

  public boolean hasIpv6Loopback() {
    return agent
        .call(new Command.ReadNetFile(anchor, "if_inet6"))
        .contains("00000000000000000000000000000001 ");
  }
}
