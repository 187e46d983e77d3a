package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.SystemCallFault;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.ProcessTracer;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** An interception of one process's system calls. What it did can be read after the process too. */
public final class CallFault implements SystemCallFault {
  private final SupervisedProcess process;
  private final ProcessTracer.Hook hook;
  private final String done;
  private Fault inForce = () -> {};
  private CallRule.@Nullable Outcome last;

  private CallFault(SupervisedProcess process, ProcessTracer.Hook hook, String done) {
    this.process = process;
    this.hook = hook;
    this.done = done;
  }

  /**
   * Puts a rule in force.
   *
   * @param which the calls, such as "bind of socket 1"
   * @param done what is done to them, such as "failed with EADDRINUSE"
   */
  static CallFault start(
      SupervisedProcess process, Faults faults, CallRule rule, String which, String done) {
    boolean holds = rule.effect() == CallRule.Effect.HOLD;
    boolean kills = rule.effect() == CallRule.Effect.KILL;
    if (kills) {
      process.setMayBeKilledByAFault(true);
    }
    CallFault fault;
    try {
      fault = new CallFault(process, process.handle().tracer().intercept(rule), done);
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "faults in system calls need ptrace, and "
              + e.getMessage()
              + "; run the rank without a debugger or strace, on a kernel whose"
              + " kernel.yama.ptrace_scope is at most 1");
    }
    Runnable thaw = holds ? process.markFrozen() : () -> {};
    process.beforeKill(fault::end);
    fault.inForce =
        faults.record(
            process.rank(),
            which + " to be " + done,
            () -> {
              fault.end();
              thaw.run();
              if (kills && fault.hits() > 0) {
                Polling.holdsWithin(
                    "the end of " + process, AgentClient.CALL_LIMIT, process::hasExited);
              } else if (kills) {
                process.setMayBeKilledByAFault(false);
              }
            });
    faults.addCallFault(fault);
    return fault;
  }

  private void end() {
    if (last == null) {
      ProcessTracer tracer = process.handle().tracer();
      tracer.remove(hook);
      last = tracer.outcome(hook, true);
    }
  }

  private CallRule.Outcome outcome(boolean withStack) {
    return last != null ? last : process.handle().tracer().outcome(hook, withStack);
  }

  public SupervisedProcess process() {
    return process;
  }

  /** Where a rank was killed says nothing of what its peers then did wrong. */
  public boolean isAPlaceAtFault() {
    return !process.wasKilledByAFault();
  }

  /** Such as "failed with EADDRINUSE". */
  public String done() {
    return done;
  }

  /** The threads at the calls that it hit and that may matter to a failure. */
  public List<ProcessDump> places() {
    return outcome(true).places();
  }

  @Override
  public int hits() {
    return outcome(false).hits();
  }

  @Override
  public List<Site> sites() {
    return outcome(false).sites().stream()
        .map(site -> new Site(site.call(), site.socket(), site.nth()))
        .toList();
  }

  @Override
  public void undo() {
    inForce.undo();
  }

  boolean hasEnded() {
    return last != null;
  }
}
