package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.Command;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The set of faults that one process has. After each change, the process is as the set says. */
final class ProcessFaultSet {
  private static final int SIGCONT = 18;

  private final SupervisedProcess process;
  private final Faults faults;
  private final List<Member> inForce = new ArrayList<>();

  /** The limits that they had. */
  private final Map<Limited, Long> usualLimits = new HashMap<>();

  private final Closer atTheThaw = new Closer();
  private State state = State.of(List.of());
  private Runnable unmark = () -> {};

  /** One limit of one process. */
  record Limited(int pid, Command.Limit limit) {}

  /** {@code limits} are those that it asks for. */
  record Member(ProcessFault fault, Map<Limited, Long> limits) {}

  /**
   * What faults make of a process.
   *
   * @param stopped by a signal
   * @param standsStill whether a fault keeps it from going on, in any way
   */
  record State(
      boolean stopped, boolean standsStill, boolean mayBeKilled, Map<Limited, Long> limits) {
    static State of(List<Member> members) {
      Map<Limited, Long> limits = new HashMap<>();
      members.forEach(
          member ->
              member.limits().forEach((limited, limit) -> limits.merge(limited, limit, Math::min)));
      List<ProcessFault> all = members.stream().map(Member::fault).toList();
      boolean stopped = all.contains(new ProcessFault.Frozen());
      return new State(
          stopped,
          stopped || all.stream().anyMatch(fault -> has(fault, CallRule.Effect.HOLD)),
          all.stream().anyMatch(fault -> has(fault, CallRule.Effect.KILL)),
          limits);
    }
  }

  ProcessFaultSet(SupervisedProcess process, Faults faults) {
    this.process = process;
    this.faults = faults;
  }

  private static boolean has(ProcessFault fault, CallRule.Effect effect) {
    return fault instanceof ProcessFault.AtCalls calls && calls.rule().effect() == effect;
  }

  /**
   * Adds a fault.
   *
   * @param begin sets what is this fault's alone, and gives what ends that
   */
  Fault add(Member member, String words, Supplier<Runnable> begin) {
    inForce.add(member);
    Runnable end;
    try {
      update();
      end = begin.get();
    } catch (RuntimeException e) {
      remove(member);
      throw e;
    }
    return faults.record(
        process.rank(),
        words,
        () -> {
          // A call that is let go would be made before the thread sees the stop signal.
          if (state.stopped() && has(member.fault(), CallRule.Effect.HOLD)) {
            atTheThaw.onClose(end);
          } else {
            end.run();
          }
          remove(member);
        });
  }

  private void remove(Member member) {
    inForce.remove(member);
    update();
  }

  private void update() {
    State before = state;
    state = State.of(inForce);
    if (before.stopped() && !state.stopped()) {
      atTheThaw.close();
      process.handle().signal(SIGCONT);
    }
    Runnable earlier = unmark;
    unmark = state.standsStill() ? process.markFrozen() : () -> {};
    earlier.run();
    process.setMayBeKilledByAFault(state.mayBeKilled());
    if (!state.limits().equals(before.limits())) {
      setLimits();
    }
  }

  /** Says whether each process had that limit already. */
  boolean setLimits() {
    boolean had = true;
    for (int pid : process.handle().observe().pids()) {
      for (Command.Limit which : Command.Limit.values()) {
        Limited limited = new Limited(pid, which);
        Long limit =
            state.limits().containsKey(limited)
                ? state.limits().get(limited)
                : usualLimits.remove(limited);
        if (limit != null) {
          long previous = process.handle().setLimit(pid, which, limit);
          had &= previous == limit;
          if (state.limits().containsKey(limited)) {
            usualLimits.putIfAbsent(limited, previous);
          }
        }
      }
    }
    return had;
  }
}
