package io.github.commskit.internal.fault;

import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** The faults that a scenario has in force. Closing it undoes them, the latest first. */
public final class Faults implements AutoCloseable {
  private final Closer inForce = new Closer();
  private final Timeline timeline;
  private final AtomicInteger packetFaults = new AtomicInteger();
  private final AtomicBoolean undoFailed = new AtomicBoolean();
  private final List<CallFault> callFaults = new ArrayList<>();
  private final Map<SupervisedProcess, ProcessFaultSet> processes = new HashMap<>();
  private final Set<Endpoint> strays = new HashSet<>();

  public Faults(Timeline timeline) {
    this.timeline = timeline;
  }

  ProcessFaultSet of(SupervisedProcess process) {
    return processes.computeIfAbsent(process, key -> new ProcessFaultSet(process, this));
  }

  /** Records a fault that cannot be undone. */
  void record(int rank, String what) {
    timeline.add(rank, Event.Kind.FAULT, what);
  }

  /** An earlier one that has been undone belongs to a step that is over. */
  void addCallFault(CallFault fault) {
    callFaults.removeIf(CallFault::hasEnded);
    callFaults.add(fault);
  }

  /** The faults in system calls that a failure of this kind may stem from. They are given once. */
  public List<CallFault> takeCallFaults(FailureKind failure) {
    List<CallFault> taken = callFaults.stream().filter(fault -> fault.mayExplain(failure)).toList();
    callFaults.clear();
    return taken;
  }

  public void forgetCallFaults() {
    callFaults.clear();
  }

  void addStray(Endpoint source) {
    strays.add(source);
  }

  /** The ends from which the kit has connected to ranks. */
  public Set<Endpoint> strays() {
    return Set.copyOf(strays);
  }

  void recordKill(int rank) {
    timeline.add(rank, Event.Kind.KILL, "killed");
  }

  /** Call it as soon as there is something to undo, and confirm the effect afterwards. */
  Fault record(int rank, String what, Runnable undoing) {
    record(rank, what);
    AtomicBoolean undone = new AtomicBoolean();
    Fault fault =
        () -> {
          if (undone.compareAndSet(false, true)) {
            restore(undoing);
            timeline.add(rank, Event.Kind.FAULT_UNDONE, what);
          }
        };
    inForce.onClose(fault::undo);
    return fault;
  }

  /** Likewise, for a fault that may keep hosts from reaching each other. */
  Fault recordOnPackets(int rank, String what, Runnable undoing) {
    packetFaults.incrementAndGet();
    return record(
        rank,
        what,
        () -> {
          undoing.run();
          packetFaults.decrementAndGet();
        });
  }

  /** Runs when the job closes, after every fault that is set later has been undone. */
  public void cleanUpOnClose(Runnable cleanUp) {
    inForce.onClose(() -> restore(cleanUp));
  }

  /** For work whose failure leaves a node in an unknown state. */
  void restore(Runnable undoing) {
    try {
      undoing.run();
    } catch (RuntimeException e) {
      undoFailed.set(true);
      throw e;
    }
  }

  /** Whether a fault may have stayed on a node. Its error was thrown at the time, and only then. */
  public boolean undoFailed() {
    return undoFailed.get();
  }

  public boolean dropsPackets() {
    return packetFaults.get() > 0;
  }

  static void confirm(boolean tookEffect, String otherwise) {
    if (!tookEffect) {
      throw notInEffect(otherwise);
    }
  }

  static KitException notInEffect(String why) {
    return new KitException("a fault did not take effect: " + why);
  }

  @Override
  public void close() {
    inForce.close();
  }
}
