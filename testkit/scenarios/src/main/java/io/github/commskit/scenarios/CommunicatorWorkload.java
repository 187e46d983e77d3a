package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A communicator of two with all that it can do. Faults are for rank 1. */
record CommunicatorWorkload(Job job) implements Workload {
  private List<Supplier<Operation>> steps(Group group) {
    List<Supplier<Operation>> steps = new ArrayList<>();
    steps.add(
        () -> {
          JobId id = group.root();
          return Operation.withNoResult(group.each(member -> member.beginJoin(id)));
        });
    steps.addAll(group.collectives());
    steps.addAll(group.firstContacts());
    return steps;
  }

  @Override
  public Runnable setUp() {
    Group group = Group.of(job, job.ranks(), 0);
    group.run(steps(group));
    return job.ranks()::leave;
  }

  @Override
  public boolean attempt() {
    for (Supplier<Operation> step : steps(Group.of(job, job.ranks(), 0))) {
      Operation operation = step.get();
      List<Call> calls = operation.calls();
      BooleanSupplier failed =
          () -> calls.stream().anyMatch(call -> call.hasEnded() && !call.succeeds());
      job.happensWithin(
          "the requests to end",
          job.timeout(),
          () -> failed.getAsBoolean() || calls.stream().allMatch(Call::hasEnded));
      if (failed.getAsBoolean()) {
        // How the peer gets out of its wait is for other scenarios to judge.
        job.rank(0).process().restart();
        if (calls.get(1).succeeds()) {
          operation.check().accept(calls.get(1));
        }
        Jobs.leaveAfterFault(job.ranks(1));
        return false;
      }
      operation.finish(job);
    }
    Jobs.leaveAfterFault(job.ranks());
    return true;
  }

  @Override
  public void runWithWaits(Consumer<Rank> meanwhile) {
    new JobWorkload(job).runWithWaits(meanwhile);
  }
}
