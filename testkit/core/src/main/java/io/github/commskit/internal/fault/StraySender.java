package io.github.commskit.internal.fault;

import io.github.commskit.Crowd;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.protocol.Hex;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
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

  /** For a rank that looks at its listener only now and then. */
  private static final Duration SLOWEST_ACCEPT = Duration.ofMillis(100);

  private static final Duration INTERVAL = Duration.ofMillis(25);

  /** Throws {@link AgentClient.Refusal} if it cannot connect. */
  AgentConversation send(Endpoint target, Stray stray, byte[] bytes) {
    AgentAccess from = origin(target);
    int connection = from.agent().nextNumber();
    Stray.Ending ending = stray.isLate() ? Stray.Ending.STAY : stray.ending();
    if (stray.isLate()) {
      IdleWaiter.await(monitor, List.of(process));
    }
    monitor.expectWork(process);
    Endpoint source =
        from.call(
            new Command.Dial(
                connection,
                from.anchor(),
                target,
                stray.isLate() ? "" : Hex.encode(bytes),
                Command.Ending.valueOf(ending.name()),
                millis()));
    faults.addStray(source);
    String what = stray + ", from " + source + " to " + target;
    if (ending != Stray.Ending.STAY) {
      faults.record(process.rank(), what);
      return new AgentConversation(from.agent(), connection, () -> {});
    }
    boolean resets = stray.ending() == Stray.Ending.RESET;
    AgentConversation staying =
        new AgentConversation(
            from.agent(),
            connection,
            faults.record(
                process.rank(), what, () -> from.call(new Command.HangUp(connection, resets))));
    if (stray.isLate()) {
      awaitAccept(source, staying);
      staying.send(bytes);
      if (stray.ending() != Stray.Ending.STAY) {
        staying.close();
      }
    }
    return staying;
  }

  StrayVisit sendOverRdma(Endpoint target, Stray stray, byte[] bytes) {
    AgentAccess from = process.node().network().inside();
    int connection = from.agent().nextNumber();
    monitor.expectWork(process);
    boolean accepted =
        from.call(
            new Command.DialRdma(
                connection,
                target,
                Hex.encode(bytes),
                Command.Ending.valueOf(stray.ending().name()),
                millis()));
    return faults.record(
            process.rank(),
            stray + ", through RDMA CM to " + target + (accepted ? ", accepted" : ""),
            () -> from.call(new Command.HangUp(connection, false)))
        ::undo;
  }

  /** A rank that has come to rest without taking the connection is not going to. */
  private void awaitAccept(Endpoint source, AgentConversation stray) {
    Timing timing = monitor.timing();
    IdleWaiter.await(monitor, List.of(process));
    BooleanSupplier taken =
        () ->
            stray.hasEnded()
                || process.handle().observe(Observation.Part.SOCKETS).sockets().stream()
                    .anyMatch(socket -> socket.remote().equals(source));
    if (!taken.getAsBoolean()
        && monitor.poll("a stray to be accepted", timing.scaled(SLOWEST_ACCEPT), INTERVAL, taken)) {
      IdleWaiter.await(monitor, List.of(process));
    }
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
