package io.github.commskit.internal.leak;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.evidence.Event;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Counts again at the scenario's end, unless the scenario has given the ranks cause to hold more.
 */
final class LateLeakCheck {
  private static final Set<String> HOLD_NOTHING = Set.of("hello", "leave", "close");

  private final LeakScope scope;
  private final LeakObserver observer;
  private final Map<Integer, LeakHistory> histories;
  private final Function<Map<Integer, Resources>, StackFailure> failure;
  private final Map<Integer, ResourceSnapshot> atCheck;
  private final Set<String> verbs;
  private final int ended;

  /** Make it when the check has passed; {@code began} is where the timeline was at its start. */
  LateLeakCheck(
      LeakScope scope,
      LeakObserver observer,
      Map<Integer, LeakHistory> histories,
      int began,
      Function<Map<Integer, Resources>, StackFailure> failure) {
    this.scope = scope;
    this.observer = observer;
    this.histories = histories;
    this.failure = failure;
    this.atCheck = new TreeMap<>(observer.now());
    // What came too late to be waited for is no more allowed than what is still to come.
    histories.forEach(
        (rank, history) ->
            atCheck.put(rank, LeakRules.withoutSuspects(history, observer.of(rank))));
    this.verbs = verbsOf(scope.timeline().since(began));
    this.ended = scope.timeline().position();
  }

  private static Set<String> verbsOf(List<Event> events) {
    return events.stream()
        .filter(event -> event.kind() == Event.Kind.REQUEST && !HOLD_NOTHING.contains(event.verb()))
        .map(Event::verb)
        .collect(Collectors.toSet());
  }

  void run() {
    List<Event> since = scope.timeline().since(ended);
    Set<String> later = verbsOf(since);
    if (since.stream().anyMatch(Event::isFault)
        || !verbs.containsAll(later)
        || !(later.isEmpty() || scope.processes().areIdle())) {
      scope
          .timeline()
          .remark("no second leak count: the ranks have had cause to hold more since the first");
      return;
    }
    observer.look();
    Map<Integer, Resources> suspects = late(!later.isEmpty());
    Supplier<Map<Integer, Resources>> left =
        () -> {
          Map<Integer, Resources> kept = late(!later.isEmpty());
          kept.replaceAll(
              (rank, things) -> things.alsoIn(suspects.getOrDefault(rank, Resources.NONE)));
          kept.values().removeIf(Resources::isEmpty);
          return kept;
        };
    if (!observer.waitForRelease(() -> left.get().isEmpty())) {
      throw failure.apply(left.get());
    }
  }

  private Map<Integer, Resources> late(boolean cleanRunsSince) {
    Map<Integer, Resources> late = new TreeMap<>();
    histories.forEach(
        (rank, history) -> {
          if (observer.now().containsKey(rank)) {
            late.put(
                rank,
                LeakRules.lateLeak(
                    history,
                    Objects.requireNonNull(atCheck.get(rank)),
                    observer.of(rank),
                    cleanRunsSince));
          }
        });
    return late;
  }
}
