package io.github.commskit.internal.fault;

import io.github.commskit.DescriptorLimit;
import io.github.commskit.Fault;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.opentest4j.TestAbortedException;

/** Signals and limits for one running rank. */
public record ProcessFaults(
    SupervisedProcess process, Faults faults, JobMonitor monitor, Duration timeout) {
  private static final int SIGSTOP = 19;
  private static final Duration INTERVAL = Duration.ofMillis(5);

  public void kill() {
    monitor.throwFirstFailure();
    Faults.confirm(process.kill() > 0, process.who() + " was not alive to be killed");
    faults.recordKill(process.rank());
  }

  /** For a program that may end by itself at any moment. Its status tells which it was. */
  public void killUnlessEnded() {
    monitor.throwFirstFailure();
    if (process.kill() > 0) {
      faults.recordKill(process.rank());
    }
  }

  public void signal(int number) {
    Faults.confirm(
        process.handle().signal(number) > 0, process.who() + " did not get signal " + number);
    faults.record(process.rank(), "signal " + number);
  }

  public Fault freeze() {
    Fault frozen = add(new ProcessFault.Frozen(), Map.of(), "frozen", () -> () -> {});
    // Signalled on every look, because the rank may have forked in between.
    Faults.confirm(
        monitor.poll(
            process.who() + " to stop",
            timeout,
            INTERVAL,
            () -> process.handle().signal(SIGSTOP) > 0 && isStopped()),
        process.who() + " did not stop");
    return frozen;
  }

  private boolean isStopped() {
    return process
        .handle()
        .observe(Observation.Part.THREADS)
        .threads()
        .allMatch(thread -> "TtZ".indexOf(thread.state()) >= 0);
  }

  public Fault holdSocketCopies() {
    try {
      return add(
          new ProcessFault.SocketCopies(),
          Map.of(),
          "copies of its sockets are held",
          process.handle().tracer()::copySockets);
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot copy a rank's sockets: "
              + e.getMessage()
              + "; run with -Dcomms.runtime=container");
    }
  }

  public DescriptorLimit limitDescriptors(int spare) {
    ProcessFault few = new ProcessFault.FewDescriptors(spare);
    Map<ProcessFaultSet.Limited, Long> limits =
        limitsOf(Command.Limit.DESCRIPTORS, state -> limitLeaving(spare, state.descriptors()));
    Fault fault =
        add(few, limits, "room for " + Text.count(spare, "more descriptor"), () -> () -> {});
    return new DescriptorLimit() {
      @Override
      public boolean holds() {
        return faults.of(process).setLimits();
      }

      @Override
      public void undo() {
        fault.undo();
      }
    };
  }

  public Fault limitLockedMemory(long bytes) {
    return add(
        new ProcessFault.LittleLockedMemory(bytes),
        limitsOf(Command.Limit.LOCKED_BYTES, state -> bytes),
        "locked memory limited to " + Text.bytes(bytes),
        () -> () -> {});
  }

  private Map<ProcessFaultSet.Limited, Long> limitsOf(
      Command.Limit limit, ToLongFunction<ProcessState> value) {
    List<ProcessState> all = process.handle().observe().processes();
    Faults.confirm(!all.isEmpty(), process.who() + " has no process to limit");
    return all.stream()
        .collect(
            Collectors.toMap(
                state -> new ProcessFaultSet.Limited(state.task().id(), limit),
                value::applyAsLong));
  }

  /** The limit bounds numbers and not counts, so the gaps below it are what can be opened. */
  static int limitLeaving(int spare, List<Descriptor> open) {
    Set<Integer> taken = open.stream().map(Descriptor::number).collect(Collectors.toSet());
    return IntStream.iterate(0, number -> number + 1)
        .filter(number -> !taken.contains(number))
        .skip(spare)
        .findFirst()
        .orElseThrow();
  }

  private Fault add(
      ProcessFault fault,
      Map<ProcessFaultSet.Limited, Long> limits,
      String words,
      Supplier<Runnable> begin) {
    return faults.of(process).add(new ProcessFaultSet.Member(fault, limits), words, begin);
  }
}
