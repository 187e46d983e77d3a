package io.github.commskit.internal.leak;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Takes the snapshots of a leak check's ranks, and waits for them to change. */
final class LeakObserver {
  private static final Duration INTERVAL = Duration.ofMillis(30);

  private final LeakScope scope;
  private final List<SupervisedProcess> seen = new ArrayList<>();
  private Map<Integer, ResourceSnapshot> now = Map.of();

  LeakObserver(LeakScope scope) {
    this.scope = scope;
  }

  /** The last snapshot of each living rank. */
  Map<Integer, ResourceSnapshot> now() {
    return now;
  }

  ResourceSnapshot of(int rank) {
    return Objects.requireNonNull(now.get(rank));
  }

  /** Looks once the ranks have nothing left to do. */
  void settle() {
    IdleWaiter.await(scope.monitor(), living());
    look();
  }

  void look() {
    List<SupervisedProcess> processes = living();
    processes.stream().filter(process -> !seen.contains(process)).forEach(seen::add);
    List<ResourceSnapshot> snapshots =
        Parallel.map(
            processes,
            process ->
                ResourceSnapshot.take(seen.indexOf(process), process, answersForItsHost(process)));
    Map<Integer, ResourceSnapshot> byRank = new TreeMap<>();
    for (int index = 0; index < processes.size(); index++) {
      int rank = processes.get(index).rank();
      scope
          .timeline()
          .add(
              rank,
              Event.Kind.DESCRIPTORS,
              snapshots.get(index).held().where(Resource::isDescriptor).list().size(),
              "",
              "");
      byRank.put(rank, snapshots.get(index));
    }
    now = byRank;
    // A rank that has died holds nothing, and that must not pass for a count.
    scope.monitor().throwFirstFailure();
  }

  /**
   * A file in {@code /dev/shm} has no owner. So it is held against a host's first rank, unless it
   * may be that of a neighbour that is not counted, or that was killed and could not clean up.
   */
  private boolean answersForItsHost(SupervisedProcess process) {
    List<Integer> ranks = scope.neighboursOf(process.rank());
    List<SupervisedProcess> others =
        seen.stream()
            .filter(other -> other.rank() != process.rank() && ranks.contains(other.rank()))
            .toList();
    return ranks.get(0) == process.rank()
        && others.size() == ranks.size() - 1
        && others.stream().noneMatch(SupervisedProcess::isExitExpected);
  }

  /**
   * Waits one timeout. Emulation slows work down and not timers, so there it goes on only for as
   * long as the ranks have worked meanwhile.
   */
  boolean waitForRelease(BooleanSupplier condition) {
    Timing timing = scope.timing();
    if (timing.slowdown() == 1 || condition.getAsBoolean()) {
      return waitUntil(timing.timeout(), condition);
    }
    Duration left = timing.step();
    Duration next = timing.timeout();
    while (next.compareTo(timing.scaled(INTERVAL)) > 0) {
      long before = cpuNanos();
      if (poll(next, condition)) {
        return true;
      }
      left = left.minus(next);
      next = Collections.min(List.of(left, Duration.ofNanos(cpuNanos() - before)));
    }
    return false;
  }

  private long cpuNanos() {
    return scope.processes().running().stream()
        .mapToLong(process -> process.handle().activity(Optional.empty()).cpuNanos())
        .sum();
  }

  boolean waitUntil(Duration unscaledLimit, BooleanSupplier condition) {
    return poll(scope.timing().scaled(unscaledLimit), condition);
  }

  private boolean poll(Duration limit, BooleanSupplier condition) {
    if (condition.getAsBoolean()) {
      return true;
    }
    BooleanSupplier afterALook =
        () -> {
          look();
          return condition.getAsBoolean();
        };
    return scope
        .monitor()
        .poll(
            "the ranks to release what they hold",
            limit,
            scope.timing().scaled(INTERVAL),
            afterALook);
  }

  private List<SupervisedProcess> living() {
    return scope.ranks().stream().flatMap(rank -> scope.process(rank).stream()).toList();
  }
}
