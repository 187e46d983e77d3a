package io.github.commskit.internal.leak;

import io.github.commskit.internal.diagnosis.ThreadStack;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.node.ProcessTracer;
import io.github.commskit.internal.process.SupervisedProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/**
 * Finds the code that made what a rank has leaked. Tracing is too slow for every run, so it runs
 * the episode again, traced, and takes the origins of what that leaves of the same varieties.
 */
record LeakOrigins(LeakScope scope, LeakObserver observer, Runnable episode) {
  /** For what leaks in every second run. */
  private static final int MOST_RUNS = 2;

  private static final Duration TO_APPEAR = Duration.ofMillis(1500);
  private static final int MOST_PER_VARIETY = 3;
  private static final int MOST_TRACED_RANKS = 4;

  /** A thing, and the thread that made it. */
  record Origin(Resource thing, ThreadStack maker) {}

  /** The origins for each rank that has any. Nothing that happens in these runs is a verdict. */
  Map<Integer, List<Origin>> find(Map<Integer, Resources> kept, Map<Integer, Resources> allowed) {
    Map<Integer, List<Origin>> origins = new TreeMap<>();
    if (!scope.stacks().isAvailable()) {
      return origins;
    }
    Map<SupervisedProcess, ProcessTracer.Hook> hooks = new LinkedHashMap<>();
    Map<Integer, ResourceSnapshot> before = observer.now();
    IntFunction<Resources> again =
        rank ->
            observer.now().containsKey(rank)
                ? observer
                    .of(rank)
                    .held()
                    .notIn(Objects.requireNonNull(before.get(rank)).held())
                    .where(thing -> of(kept, rank).varieties().contains(thing.variety()))
                : Resources.NONE;
    IntFunction<Resources> endedTheOtherWay =
        rank ->
            observer.now().containsKey(rank)
                ? LeakRules.endedTheOtherWay(
                    of(kept, rank),
                    of(allowed, rank),
                    Objects.requireNonNull(before.get(rank)).held(),
                    observer.of(rank).held())
                : Resources.NONE;
    scope
        .timeline()
        .add(
            Event.KIT,
            Event.Kind.TRACED_RUN,
            "running the episode again, traced, to find what makes the leak");
    Map<Integer, Resources> lasting = new HashMap<>();
    try {
      kept.keySet().stream()
          .limit(MOST_TRACED_RANKS)
          .flatMap(rank -> scope.process(rank).stream())
          .forEach(process -> hooks.put(process, process.handle().tracer().recordOrigins()));

      for (int run = 0;
          run < MOST_RUNS && kept.keySet().stream().allMatch(rank -> again.apply(rank).isEmpty());
          run++) {
        episode.run();
        observer.look();
        BooleanSupplier anyNew =
            () -> kept.keySet().stream().anyMatch(rank -> !again.apply(rank).isEmpty());
        observer.waitUntil(TO_APPEAR, anyNew);
        // What merely closes late must go first.
        observer.waitForRelease(
            () ->
                kept.keySet().stream()
                    .allMatch(
                        rank ->
                            again
                                .apply(rank)
                                .less(of(kept, rank))
                                .less(of(allowed, rank))
                                .isEmpty()));
        observer.settle();
      }
      // Unlike what was kept, these have not yet been seen to stay.
      observer.waitForRelease(
          () -> kept.keySet().stream().allMatch(rank -> endedTheOtherWay.apply(rank).isEmpty()));
      kept.keySet().forEach(rank -> lasting.put(rank, endedTheOtherWay.apply(rank)));
    } catch (AssertionError | RuntimeException e) {
      scope
          .timeline()
          .remark(
              "the traced run ended early: "
                  + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
      scope.monitor().clearFailure();
    }
    scope.timeline().add(Event.KIT, Event.Kind.TRACED_RUN_OVER, "the traced run is over");
    hooks.forEach(
        (process, hook) ->
            origins.put(
                process.rank(),
                originsIn(
                    process, hook, again.apply(process.rank()).plus(of(lasting, process.rank())))));
    return origins;
  }

  private static Resources of(Map<Integer, Resources> things, int rank) {
    return things.getOrDefault(rank, Resources.NONE);
  }

  private List<Origin> originsIn(
      SupervisedProcess process, ProcessTracer.Hook hook, Resources things) {
    List<Origin> origins = new ArrayList<>();
    if (process.isRunning()) {
      ProcessTracer tracer = process.handle().tracer();
      tracer.remove(hook);
      Map<String, Integer> taken = new HashMap<>();
      for (Resource thing : things.list()) {
        if (thing.handle().isPresent()
            && taken.merge(thing.detail(), 1, Integer::sum) <= MOST_PER_VARIETY) {
          Resource.Handle handle = thing.handle().get();
          scope
              .stacks()
              .take(
                  process,
                  "in the traced second run, as it made " + thing.detail(),
                  () -> tracer.origin(hook, handle.pid(), handle.name()))
              .stream()
              .map(maker -> thing.kind().isOnAnRdmaDevice() ? maker.outsideRdmaCore() : maker)
              .filter(maker -> !maker.stack().own().isEmpty())
              .forEach(maker -> origins.add(new Origin(thing, maker)));
        }
      }
    }
    return origins;
  }
}
