package io.github.commskit.internal.node;

import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Part;
import java.util.Optional;
import java.util.Set;
import org.opentest4j.TestAbortedException;

/** A program that an agent has spawned under a number. */
record AgentProcess(AgentAccess access, int number, long memoryLimit) implements NodeProcess {
  @Override
  public void write(byte[] bytes) {
    access.agent().write(number, bytes);
  }

  @Override
  public void endInput() {
    access.agent().endInput(number);
  }

  @Override
  public int signal(int signal) {
    return access.call(new Command.Signal(number, signal));
  }

  @Override
  public int kill() {
    return access.call(new Command.Kill(number));
  }

  @Override
  public Observation observe(Part... parts) {
    return look(new Command.Observe(number, Set.of(parts)));
  }

  @Override
  public Command.Activity activity(Optional<Command.Activity> earlier) {
    return look(new Command.CheckActivity(number, earlier.orElse(null)));
  }

  @Override
  public void lowerPriority(Set<Integer> threads) {
    access.call(new Command.LowerPriority(number, threads));
  }

  @Override
  public long setLimit(int pid, Command.Limit limit, long value) {
    return access.call(new Command.SetLimit(pid, limit, value, access.user()));
  }

  private <R> R look(Command<R> command) {
    try {
      return access.call(command);
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot look into a rank ("
              + e.getMessage()
              + "); run it in a container, and not set-uid");
    }
  }

  @Override
  public ProcessTracer tracer() {
    return new ProcessTracer(access, number);
  }
}
