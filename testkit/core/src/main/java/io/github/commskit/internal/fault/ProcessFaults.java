package io.github.commskit.internal.fault;

import io.github.commskit.DescriptorLimit;
import io.github.commskit.Fault;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.observe.Subject;
import io.github.commskit.internal.session.Watch;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Signals and limits for one running rank. */
public record ProcessFaults(Subject subject, Faults faults, Watch watch, Duration timeout) {
  private static final int SIGCONT = 18;
  private static final int SIGSTOP = 19;
  private static final Duration INTERVAL = Duration.ofMillis(5);

  private record Lowered(int pid, long limit, long previous) {}

  public void kill() {
    Faults.confirm(
        agent().call(new Command.Kill(subject.process())) > 0,
        subject.who() + " was not alive to be killed");
    faults.landed(subject.who(), "killed");
  }

  public void signal(int number) {
    Faults.confirm(
        agent().call(new Command.Signal(subject.process(), number)) > 0,
        subject.who() + " did not get signal " + number);
    faults.landed(subject.who(), "signal " + number);
  }

  public Fault freeze() {
    Fault frozen =
        faults.landed(
            subject.who(),
            "frozen",
            () -> agent().call(new Command.Signal(subject.process(), SIGCONT)));
    // Signalled on every look, because the rank may have forked in between.
    Faults.confirm(
        watch.poll(
            subject.who() + " to stop",
            timeout,
            INTERVAL,
            () -> agent().call(new Command.Signal(subject.process(), SIGSTOP)) > 0 && isStopped()),
        subject.who() + " did not stop");
    return frozen;
  }

  private boolean isStopped() {
    return subject.observe().processes().stream()
        .flatMap(process -> process.threads().stream())
        .allMatch(thread -> "TtZ".indexOf(thread.state()) >= 0);
  }

  public DescriptorLimit limitDescriptors(int spare) {
    List<Lowered> lowered = new ArrayList<>();
    Fault fault =
        faults.landed(
            subject.who(),
            "room for " + Text.count(spare, "more descriptor"),
            () -> living(lowered).forEach(process -> setLimit(process.pid(), process.previous())));
    for (ProcessState process : subject.observeDescriptors().processes()) {
      long limit = limitLeaving(spare, process.descriptors());
      lowered.add(new Lowered(process.task().id(), limit, setLimit(process.task().id(), limit)));
    }
    Faults.confirm(!lowered.isEmpty(), subject.who() + " has no process to limit");
    return new DescriptorLimit() {
      @Override
      public boolean holds() {
        return living(lowered).stream()
            .allMatch(process -> setLimit(process.pid(), process.limit()) == process.limit());
      }

      @Override
      public void undo() {
        fault.undo();
      }
    };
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

  private List<Lowered> living(List<Lowered> lowered) {
    Set<Integer> pids =
        subject.observeDescriptors().processes().stream()
            .map(process -> process.task().id())
            .collect(Collectors.toSet());
    return lowered.stream().filter(process -> pids.contains(process.pid())).toList();
  }

  private long setLimit(int pid, long limit) {
    return agent().call(new Command.LimitDescriptors(pid, limit, subject.node().user()));
  }

  private AgentClient agent() {
    return subject.node().agent();
  }
}
