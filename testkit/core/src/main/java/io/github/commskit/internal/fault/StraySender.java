package io.github.commskit.internal.fault;

import io.github.commskit.Crowd;
import io.github.commskit.Stray;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.protocol.Hex;
import java.time.Duration;
import org.opentest4j.TestAbortedException;

/**
 * Connects to one of a rank's ports, from outside its host where that can be done.
 *
 * @param timeout for a connect, and for a crowd's answers
 */
public record StraySender(
    SupervisedProcess process, Faults faults, JobMonitor monitor, Duration timeout) {
  /** Well within the time that an agent has for one call. */
  private static final int LONGEST_MILLIS = 40_000;

  /** Throws {@link AgentClient.Refusal} if it cannot connect. */
  AgentConversation send(Endpoint target, String description, byte[] bytes, Stray.Ending ending) {
    AgentAccess from = origin(target);
    int connection = from.agent().nextNumber();
    monitor.expectWork();
    Endpoint source =
        from.call(
            new Command.Dial(
                connection,
                from.anchor(),
                target,
                Hex.encode(bytes),
                Command.Ending.valueOf(ending.name()),
                millis()));
    faults.addStray(source);
    String what = description + ", from " + source + " to " + target;
    if (ending != Stray.Ending.STAY) {
      faults.record(process.rank(), what);
      return new AgentConversation(from.agent(), connection, () -> {});
    }
    return new AgentConversation(
        from.agent(),
        connection,
        faults.record(
            process.rank(), what, () -> from.call(new Command.HangUp(connection, false))));
  }

  Duration checkIn(Endpoint root, Crowd crowd) {
    AgentAccess from = origin(root);
    int connection = from.agent().nextNumber();
    Command.SendCrowd command =
        new Command.SendCrowd(
            connection,
            from.anchor(),
            root,
            crowd.wire(),
            crowd.cookie(),
            crowd.firstRank(),
            crowd.jobSize(),
            millis());
    Command.CrowdResult result;
    try {
      result =
          monitor.during("the crowd's answers", AgentClient.CALL_LIMIT, () -> from.call(command));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "this machine cannot hold two listeners for each of "
              + crowd.jobSize()
              + " simulated ranks ("
              + e.getMessage()
              + "); raise `ulimit -Hn`");
    } finally {
      from.call(new Command.HangUp(connection, false));
    }
    Duration took = Duration.ofNanos(result.nanos());
    faults.record(
        process.rank(),
        result.members().size() + " simulated ranks, for " + took.toMillis() + " ms");
    CrowdVerdict.check(process.who(), crowd, result);
    return took;
  }

  private AgentAccess origin(Endpoint target) {
    NodeNetwork network = process.node().network();
    return network
        .outside()
        .filter(outside -> target.host().equals(network.address()))
        .orElse(network.inside());
  }

  private int millis() {
    return (int) Math.min(timeout.toMillis(), LONGEST_MILLIS);
  }
}
