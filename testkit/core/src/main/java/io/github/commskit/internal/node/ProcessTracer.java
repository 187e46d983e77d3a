package io.github.commskit.internal.node;

import io.github.commskit.Unsupported;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.ProcessDump;
import java.time.Duration;
import java.util.List;

/**
 * What an agent can do to a program with ptrace. A call throws {@link AgentClient.Refusal} where
 * the kernel does not allow that.
 */
public record ProcessTracer(AgentAccess access, int process) {
  /** An interception, or a recording of origins. */
  public record Hook(int number) {}

  /** The threads that have died of a signal, each as it was at its fault. */
  public List<ProcessDump> crashes() {
    return access.call(new Command.DumpCrashes(process)).processes();
  }

  /** The threads that have ended their processes with this status, the likeliest cause first. */
  public List<ProcessDump> exits(int status) {
    return access.call(new Command.DumpExits(process, status)).processes();
  }

  /** The threads that may be in the stack's code, each where it waits or polls. */
  public List<ProcessDump> threads(Duration gapOfSteps, Duration limit) {
    return access
        .call(new Command.DumpThreads(process, (int) gapOfSteps.toMillis(), (int) limit.toMillis()))
        .processes();
  }

  public Hook recordOrigins() {
    Hook hook = new Hook(access.agent().nextNumber());
    access.call(new Command.RecordOrigins(process, hook.number()));
    return hook;
  }

  /** The stack that made a thing, such as "fd 7", if it was recorded. */
  public List<ProcessDump> origin(Hook hook, int pid, String thing) {
    return access.call(new Command.DumpOrigin(process, hook.number(), pid, thing)).processes();
  }

  public Hook intercept(CallRule rule) {
    Hook hook = new Hook(access.agent().nextNumber());
    access.call(new Command.InterceptCalls(process, hook.number(), rule));
    return hook;
  }

  public CallRule.Outcome outcome(Hook hook, CallRule.Detail detail) {
    return access.call(new Command.ReadInterception(process, hook.number(), detail));
  }

  /** What the hook has kept can still be read. */
  public void remove(Hook hook) {
    access.call(new Command.RemoveHook(process, hook.number()));
  }

  /** Holds a copy of each TCP socket, and gives what closes the copies. */
  public Runnable copySockets() {
    int copies = access.agent().nextNumber();
    if (access.call(new Command.CopySockets(copies, process)) == 0) {
      throw Unsupported.faultNotSetUp("the rank has no TCP socket to copy");
    }
    return () -> access.call(new Command.HangUp(copies, false));
  }

  /** Stops tracing for good, so that a debugger can attach. */
  public void detach() {
    access.call(new Command.Detach(process));
  }
}
