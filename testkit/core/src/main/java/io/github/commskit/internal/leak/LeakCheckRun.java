package io.github.commskit.internal.leak;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.leak.LeakRules.Judgement;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One run of a leak check: it repeats the episode, takes the snapshots and does the waiting. */
final class LeakCheckRun {
  /** For how long after the last episode nothing new may appear. */
  private static final Duration WINDOW = Duration.ofSeconds(1);

  private static final Duration BRIEFLY = Duration.ofMillis(500);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LATER_PAUSE = Duration.ofMillis(200);

  private final LeakDetector plan;
  private final LeakScope scope;
  private final String what;
  private final Runnable episode;
  private final LeakMessages messages;
  private final List<SupervisedProcess> seen = new ArrayList<>();
  private final Map<Integer, LeakHistory> histories = new TreeMap<>();
  private Map<Integer, ResourceSnapshot> now = Map.of();
  private boolean repeatable = true;

  LeakCheckRun(LeakDetector plan, String what, Runnable episode) {
    this.plan = plan;
    this.scope = plan.scope();
    this.what = what;
    this.episode = episode;
    this.messages = new LeakMessages(what, plan.control().isPresent());
  }

  void run() {
    int began = scope.timeline().position();
    plan.warmUp().run();
    settle();
    if (plan.control().isPresent()) {
      Map<Integer, ResourceSnapshot> before = now;
      plan.control().get().run();
      settle();
      update(before, LeakHistory::withControl);
    }
    boolean again = true;
    for (int round = 1; again; round++) {
      again = runRound(round) && round < LeakRules.MOST_ROUNDS && needsAnotherRound(round);
      if (!again) {
        scope.monitor().await("a late leak", WINDOW, () -> false);
        look();
        requireRelease(false);
        again = round < LeakRules.MOST_ROUNDS && any(Judgement::growing) && repeatable;
      }
    }
    judgements()
        .forEach(
            (rank, judgement) ->
                messages.allowances(rank, judgement).forEach(scope.timeline()::note));
    scope.atEnd(new LateLeakCheck(began)::run);
  }

  /** Says whether the episode could be run. */
  private boolean runRound(int round) {
    Map<Integer, ResourceSnapshot> before = now;
    try {
      plan.preparation()
          .ifPresent(
              step -> {
                step.run();
                settle();
              });
      update(before, LeakHistory::withRound);
      episode.run();
    } catch (IllegalStateException notRepeatable) {
      if (round == 1) {
        throw notRepeatable;
      }
      scope
          .timeline()
          .note(
              "warning: the leak check could not repeat its episode: "
                  + notRepeatable.getMessage());
      repeatable = false;
      return false;
    }
    look();
    requireCounted();
    requireRelease(true);
    waitUntil(BRIEFLY, () -> !any(Judgement::growing));
    return true;
  }

  private boolean needsAnotherRound(int round) {
    return round < LeakRules.LEAST_ROUNDS || any(Judgement::growing);
  }

  private void requireCounted() {
    if (judgements().isEmpty()) {
      throw new KitException(
          "the leak check after "
              + what
              + " has nothing to count: its ranks are dead; count the survivors, or restart them");
    }
    judgements().keySet().stream()
        .filter(rank -> history(rank).rounds().get(0).start() != snapshot(rank).start())
        .forEach(rank -> scope.timeline().note(messages.restarted(rank)));
  }

  /** Gives the ranks one timeout to release what the rules suspect, and fails on what stays. */
  private void requireRelease(boolean anotherRoundMayTell) {
    Map<Integer, ResourceSnapshot> before = now;
    // What comes and goes on a timer of the stack's is not waited for.
    Predicate<Integer> stillHolds =
        rank ->
            before.containsKey(rank)
                && !judge(rank)
                    .suspects()
                    .alsoIn(Objects.requireNonNull(before.get(rank)).held())
                    .isEmpty();
    if (waitUntil(
        scope.timing().timeout(), () -> judgements().keySet().stream().noneMatch(stillHolds))) {
      return;
    }
    update(before, LeakHistory::withLasting);
    Map<Integer, Judgement> guilty = judgements();
    guilty.keySet().removeIf(stillHolds.negate());
    if (!guilty.isEmpty()
        && !(anotherRoundMayTell && guilty.values().stream().allMatch(Judgement::mayBeReplaced))) {
      Map<Integer, Resources> kept = new TreeMap<>();
      guilty.forEach((rank, judgement) -> kept.put(rank, judgement.kept()));
      throw failure(
          kept,
          rank ->
              messages.leak(rank, judge(rank), LeakRules.allowance(history(rank), snapshot(rank))));
    }
  }

  private StackFailure failure(Map<Integer, Resources> kept, IntFunction<String> headline) {
    kept.forEach(
        (rank, things) ->
            scope
                .timeline()
                .add(rank, Event.Kind.LEAK, things.list().size(), "", "kept " + things.totals()));
    int first = kept.keySet().iterator().next();
    return new Symptom(first, LeakMessages.subject(kept.values()))
        .toFailure(
            FailureKind.LEAK,
            kept.entrySet().stream()
                .map(
                    entry ->
                        headline.apply(entry.getKey()) + LeakMessages.details(entry.getValue()))
                .collect(Collectors.joining("\n")));
  }

  /** Looks often at first, since most stacks release things at once. */
  private boolean waitUntil(Duration unscaledLimit, BooleanSupplier condition) {
    if (condition.getAsBoolean()) {
      return true;
    }
    BooleanSupplier afterALook =
        () -> {
          look();
          return condition.getAsBoolean();
        };
    String name = "the ranks to release what they hold";
    Timing timing = scope.timing();
    Duration first = timing.scaled(Collections.min(List.of(unscaledLimit, LATER_PAUSE)));
    return scope.monitor().poll(name, first, timing.scaled(FIRST_PAUSE), afterALook)
        || scope
            .monitor()
            .poll(
                name,
                timing.scaled(unscaledLimit).minus(first),
                timing.scaled(LATER_PAUSE),
                afterALook);
  }

  private void settle() {
    IdleWaiter.await(scope.monitor(), living(), scope.timing());
    look();
  }

  private List<SupervisedProcess> living() {
    return scope.ranks().stream().flatMap(rank -> scope.process(rank).stream()).toList();
  }

  private void look() {
    List<SupervisedProcess> processes = living();
    processes.stream().filter(process -> !seen.contains(process)).forEach(seen::add);
    List<ResourceSnapshot> snapshots =
        Parallel.map(processes, process -> ResourceSnapshot.take(seen.indexOf(process), process));
    Map<Integer, ResourceSnapshot> byRank = new TreeMap<>();
    for (int index = 0; index < processes.size(); index++) {
      int rank = processes.get(index).rank();
      long descriptors =
          snapshots.get(index).held().list().stream()
              .filter(each -> each.descriptor().isPresent())
              .count();
      scope.timeline().add(rank, Event.Kind.DESCRIPTORS, descriptors, "", "");
      byRank.put(rank, snapshots.get(index));
    }
    now = byRank;
    // A rank that has died holds nothing, and that must not pass for a count.
    scope.monitor().throwFirstFailure();
  }

  private interface Update {
    LeakHistory apply(LeakHistory history, ResourceSnapshot before, ResourceSnapshot after);
  }

  private void update(Map<Integer, ResourceSnapshot> before, Update update) {
    before.forEach(
        (rank, earlier) -> {
          if (now.containsKey(rank)) {
            histories.put(rank, update.apply(history(rank), earlier, snapshot(rank)));
          }
        });
  }

  private LeakHistory history(int rank) {
    return histories.getOrDefault(rank, LeakHistory.EMPTY);
  }

  private ResourceSnapshot snapshot(int rank) {
    return Objects.requireNonNull(now.get(rank));
  }

  private Judgement judge(int rank) {
    return LeakRules.judge(history(rank), snapshot(rank));
  }

  private Map<Integer, Judgement> judgements() {
    Map<Integer, Judgement> judgements = new TreeMap<>();
    now.keySet().stream()
        .filter(rank -> !history(rank).rounds().isEmpty())
        .forEach(rank -> judgements.put(rank, judge(rank)));
    return judgements;
  }

  private boolean any(Predicate<Judgement> property) {
    return judgements().values().stream().anyMatch(property);
  }

  /**
   * Counts again at the scenario's end, unless the scenario has given the ranks cause to hold more.
   */
  private final class LateLeakCheck {
    private final Map<Integer, ResourceSnapshot> atCheck = now;
    private final int ended = scope.timeline().position();
    private final Set<String> verbs;

    LateLeakCheck(int began) {
      verbs = verbsOf(scope.timeline().since(began));
    }

    private static Set<String> verbsOf(List<Event> events) {
      return events.stream()
          .filter(event -> event.kind() == Event.Kind.REQUEST)
          .map(Event::verb)
          .collect(Collectors.toSet());
    }

    void run() {
      List<Event> since = scope.timeline().since(ended);
      Set<String> later = verbsOf(since);
      later.remove("hello");
      if (since.stream().anyMatch(Event::isFault)
          || !verbs.containsAll(later)
          || !(later.isEmpty() || scope.isIdle())) {
        return;
      }
      look();
      Map<Integer, Resources> suspects = late(!later.isEmpty());
      Supplier<Map<Integer, Resources>> left =
          () -> {
            Map<Integer, Resources> kept = late(!later.isEmpty());
            kept.replaceAll(
                (rank, things) -> things.alsoIn(suspects.getOrDefault(rank, Resources.NONE)));
            kept.values().removeIf(Resources::isEmpty);
            return kept;
          };
      if (!waitUntil(scope.timing().timeout(), () -> left.get().isEmpty())) {
        Map<Integer, Resources> kept = left.get();
        throw failure(
            kept, rank -> messages.lateLeak(rank, Objects.requireNonNull(kept.get(rank))));
      }
    }

    private Map<Integer, Resources> late(boolean cleanRunsSince) {
      Map<Integer, Resources> late = new TreeMap<>();
      judgements().keySet().stream()
          .filter(atCheck::containsKey)
          .forEach(
              rank ->
                  late.put(
                      rank,
                      LeakRules.lateLeak(
                          history(rank),
                          Objects.requireNonNull(atCheck.get(rank)),
                          snapshot(rank),
                          cleanRunsSince)));
      return late;
    }
  }
}
