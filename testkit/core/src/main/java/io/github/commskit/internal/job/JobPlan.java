package io.github.commskit.internal.job;

import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one scenario's job is to be.
 *
 * @param ras whether the ranks' RAS service is wanted
 * @param evidence the directory for its logs
 */
public record JobPlan(
    String id,
    DeclaredStack stack,
    boolean ras,
    List<Node> nodes,
    AgentClient outsider,
    RankProgram program,
    Path evidence) {
  Settings settings() {
    return program.workshop().settings();
  }

  int slowdown() {
    return nodes.stream().mapToInt(Node::slowdown).max().orElse(1);
  }

  Duration timeout() {
    return settings().timeout().multipliedBy(slowdown());
  }
}
