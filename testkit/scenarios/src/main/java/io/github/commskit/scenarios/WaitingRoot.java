package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;

/**
 * A root that listens, before the others have joined.
 *
 * @param early rank 0's join, if the stack opens its root only there
 */
record WaitingRoot(Job job, JobId id, List<Port> ports, List<Call> early) {
  static WaitingRoot start(Job job, Duration joinTimeout) {
    return start(job, job.size(), joinTimeout);
  }

  static WaitingRoot start(Job job, int size, Duration joinTimeout) {
    Rank root = job.rank(0);
    // A listener that was there before, such as one for metrics, is no sign of a root.
    List<Port> before = root.listeners();
    JobId id = root.root(size);
    if (before.containsAll(root.listeners())) {
      job.settle();
    }
    List<Call> early = List.of();
    if (before.containsAll(root.listeners())) {
      early = List.of(root.within(joinTimeout).beginJoin(id));
      job.settle();
    }
    List<Port> ports = root.listeners();
    if (ports.isEmpty()) {
      early.stream().filter(Call::hasEnded).forEach(Call::await);
      throw Unsupported.faultNotSetUp("rank 0 has no TCP listener before the others join");
    }
    return new WaitingRoot(job, id, ports, early);
  }

  /** Gives every rank's join, the early one too. */
  List<Call> beginJoins() {
    return Jobs.plus(
        early, (early.isEmpty() ? job.ranks() : job.ranks().without(job.rank(0))).beginJoin(id));
  }

  boolean hasClosedAListener() {
    return !ports.stream().allMatch(Port::isOpen);
  }

  /**
   * False if none of its ports is open again, and no join has ended, after half of the timeout. The
   * joins need the other half.
   */
  boolean comesBack(List<Call> joins) {
    List<Integer> numbers = ports.stream().map(Port::number).toList();
    return job.happensWithin(
        "the root to listen again",
        job.timeout().dividedBy(2),
        () ->
            joins.stream().anyMatch(Call::hasEnded)
                || job.rank(0).listeners().stream()
                    .anyMatch(port -> numbers.contains(port.number())));
  }

  /** Lets the job form if it still can, and has all ranks leave. */
  void endEitherWay() {
    // Ranks sent to a dead root would add the leaks of their own failed joins to a count.
    List<Call> joins = hasClosedAListener() ? early : beginJoins();
    if (joins.size() == job.size()) {
      job.happensWithin(
          "the joins to end", job.timeout(), () -> joins.stream().allMatch(Call::hasEnded));
    }
    Jobs.release(job, joins);
    Jobs.leaveAfterFault(job.ranks());
  }
}
