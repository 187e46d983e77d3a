package io.github.commskit.internal.fault;

import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.SystemCallFault;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.ProcessTracer;
import io.github.commskit.internal.process.DoubleClose;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** An interception of one process's system calls. What it did can be read after the process too. */
public final class CallFault implements SystemCallFault {
  private final SupervisedProcess process;
  private final CallRule rule;
  private final String done;
  private ProcessTracer.@Nullable Hook hook;
  private Fault inForce = () -> {};
  private boolean undone;
  private CallRule.@Nullable Outcome last;

  private CallFault(SupervisedProcess process, CallRule rule, String done) {
    this.process = process;
    this.rule = rule;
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
    CallFault fault = new CallFault(process, rule, done);
    ProcessFaultSet.Member member =
        new ProcessFaultSet.Member(new ProcessFault.AtCalls(rule), Map.of());
    fault.inForce = faults.of(process).add(member, which + " to be " + done, fault::begin);
    faults.addCallFault(fault);
    return fault;
  }

  private Runnable begin() {
    try {
      hook = process.handle().tracer().intercept(rule);
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "faults in system calls need ptrace, and "
              + e.getMessage()
              + "; run the rank without a debugger or strace, on a kernel whose"
              + " kernel.yama.ptrace_scope is at most 1");
    }
    // The hook stays until the kill, or a call that is held would still be made.
    process.beforeKill(this::keepOutcome);
    return () -> {
      end();
      if (rule.effect() == CallRule.Effect.KILL && hits() > 0) {
        Polling.holdsWithin("the end of " + process, AgentClient.CALL_LIMIT, process::hasExited);
      }
    };
  }

  private void end() {
    if (last == null) {
      process.handle().tracer().remove(Objects.requireNonNull(hook));
      keepOutcome();
    }
  }

  private void keepOutcome() {
    if (last == null) {
      last = outcome(CallRule.Detail.STACKS);
      if (!last.doubleClose().isEmpty()) {
        process.report(new DoubleClose(process, last.doubleClose()).toFailure());
      }
    }
  }

  private CallRule.Outcome outcome(CallRule.Detail detail) {
    return last != null
        ? last
        : process.handle().tracer().outcome(Objects.requireNonNull(hook), detail);
  }

  public SupervisedProcess process() {
    return process;
  }

  /** Where a rank was killed says nothing of what its peers then did wrong. */
  public boolean isAPlaceAtFault() {
    return !process.wasKilledByAFault();
  }

  /** Such a call is no cause of a failure, and only shows where the stack was. */
  public boolean onlyRecords() {
    return rule.effect() == CallRule.Effect.NONE;
  }

  /** Such as "failed with EADDRINUSE". */
  public String done() {
    return done;
  }

  /** The system call behind such a function tells a reader nothing. */
  public Optional<String> rdmaFunction() {
    return Optional.of(outcome(CallRule.Detail.HITS).firstHit())
        .filter(name -> name.matches("(ibv|rdma)_.*"));
  }

  /** The threads at the calls that it hit and that may matter to a failure. */
  public List<ProcessDump> places() {
    return outcome(CallRule.Detail.STACKS).places();
  }

  @Override
  public int hits() {
    return outcome(CallRule.Detail.HITS).hits();
  }

  @Override
  public List<Site> sites() {
    return outcome(CallRule.Detail.SITES).sites().stream()
        .map(site -> new Site(site.call(), site.socket(), site.nth()))
        .toList();
  }

  @Override
  public void undo() {
    undone = true;
    inForce.undo();
  }

  /**
   * Once it is undone, only an error that the stack was given can have left something behind. And a
   * hang after that has a place of its own.
   */
  boolean mayExplain(FailureKind failure) {
    return !undone || (failure != FailureKind.HANG && rule.effect() != CallRule.Effect.HOLD);
  }

  boolean hasEnded() {
    return last != null;
  }
}
