package io.github.commskit.internal.leak;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.leak.LeakRules.Judgement;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** One run of a leak check: it repeats the episode, and gives the ranks their time. */
final class LeakCheckRun {
  /** For how long after the last episode nothing new may appear. */
  private static final Duration WINDOW = Duration.ofSeconds(1);

  private static final Duration BRIEFLY = Duration.ofMillis(500);

  private final LeakDetector plan;
  private final LeakScope scope;
  private final Runnable episode;
  private final LeakMessages messages;
  private final LeakObserver observer;
  private final Map<Integer, LeakHistory> histories = new TreeMap<>();

  LeakCheckRun(LeakDetector plan, String what, Runnable episode) {
    this.plan = plan;
    this.scope = plan.scope();
    this.episode = episode;
    this.messages = new LeakMessages(what, plan.control().isPresent());
    this.observer = new LeakObserver(scope);
  }

  void run() {
    // What an earlier check's fault has left since must not become this one's starting point.
    scope.lateChecks().run();
    int began = scope.timeline().position();
    plan.warmUp().run();
    observer.settle();
    if (plan.control().isPresent()) {
      Map<Integer, ResourceSnapshot> before = observer.now();
      plan.control().get().run();
      observer.settle();
      update(before, LeakHistory::withControl);
    }
    boolean again = true;
    for (int round = 1; again; round++) {
      runRound();
      boolean mayRepeat = round < LeakRules.MOST_ROUNDS;
      again = mayRepeat && (round < LeakRules.LEAST_ROUNDS || isGrowing());
      if (!again) {
        scope.monitor().await("a late leak", WINDOW, () -> false);
        observer.look();
        requireRelease(false);
        again = mayRepeat && isGrowing();
      }
    }
    judgements()
        .forEach(
            (rank, judgement) ->
                messages.allowances(rank, judgement).forEach(scope.timeline()::note));
    Map<Integer, LeakHistory> counted = new TreeMap<>(histories);
    counted.keySet().retainAll(judgements().keySet());
    scope
        .lateChecks()
        .add(
            new LateLeakCheck(
                scope, observer, counted, began, kept -> failure(kept, messages::lateLeak)));
  }

  private void runRound() {
    Map<Integer, ResourceSnapshot> before = observer.now();
    prepare();
    update(before, LeakHistory::withRound);
    episode.run();
    observer.look();
    requireCounted();
    requireRelease(true);
    // What has taken the place of something that lasted may be replaced in its turn.
    judgements()
        .forEach(
            (rank, judgement) ->
                histories.put(rank, history(rank).withLasting(judgement.replacing())));
    observer.waitUntil(BRIEFLY, () -> !isGrowing());
  }

  private void prepare() {
    if (plan.preparation().isPresent()) {
      plan.preparation().get().run();
      observer.settle();
    }
  }

  private void requireCounted() {
    if (judgements().isEmpty()) {
      throw new KitException(
          "the leak check after "
              + messages.what()
              + " has nothing to count: its ranks are dead; count the survivors, or restart them");
    }
    judgements().keySet().stream()
        .filter(rank -> history(rank).rounds().get(0).start() != observer.of(rank).start())
        .forEach(rank -> scope.timeline().note(messages.restarted(rank)));
  }

  /** Gives the ranks one timeout to release what the rules suspect, and fails on what stays. */
  private void requireRelease(boolean anotherRoundMayTell) {
    Map<Integer, ResourceSnapshot> before = observer.now();
    // What comes and goes on a timer of the stack's is not waited for.
    Predicate<Integer> stillHolds =
        rank ->
            before.containsKey(rank)
                && !judge(rank)
                    .suspects()
                    .alsoIn(Objects.requireNonNull(before.get(rank)).held())
                    .isEmpty();
    if (observer.waitForRelease(() -> judgements().keySet().stream().noneMatch(stillHolds))) {
      return;
    }
    update(before, LeakHistory::withLasting);
    Map<Integer, Judgement> guilty = judgements();
    guilty.keySet().removeIf(stillHolds.negate());
    if (!guilty.isEmpty()
        && !(anotherRoundMayTell && guilty.values().stream().allMatch(Judgement::mayBeReplaced))) {
      Map<Integer, Resources> kept = new TreeMap<>();
      guilty.forEach((rank, judgement) -> kept.put(rank, judgement.kept()));
      throw failure(kept, (rank, things) -> messages.leak(rank, judge(rank), allowance(rank)));
    }
  }

  private StackFailure failure(
      Map<Integer, Resources> kept, BiFunction<Integer, Resources, String> headline) {
    Map<Integer, String> headlines = new TreeMap<>();
    Map<Integer, Resources> allowed = new TreeMap<>();
    kept.forEach(
        (rank, things) -> {
          scope
              .timeline()
              .add(rank, Event.Kind.LEAK, things.list().size(), "", "kept " + things.totals());
          headlines.put(rank, headline.apply(rank, things));
          allowed.put(rank, allowance(rank));
        });
    Runnable again =
        () -> {
          prepare();
          episode.run();
        };
    return new LeakFailure(kept, new LeakOrigins(scope, observer, again).find(kept, allowed))
        .toFailure(headlines);
  }

  private interface Update {
    LeakHistory apply(LeakHistory history, ResourceSnapshot before, ResourceSnapshot after);
  }

  private void update(Map<Integer, ResourceSnapshot> before, Update update) {
    before.forEach(
        (rank, earlier) -> {
          if (observer.now().containsKey(rank)) {
            histories.put(rank, update.apply(history(rank), earlier, observer.of(rank)));
          }
        });
  }

  private LeakHistory history(int rank) {
    return histories.getOrDefault(rank, LeakHistory.EMPTY);
  }

  private Resources allowance(int rank) {
    return LeakRules.allowance(history(rank), observer.of(rank));
  }

  private Judgement judge(int rank) {
    return LeakRules.judge(history(rank), observer.of(rank));
  }

  private Map<Integer, Judgement> judgements() {
    Map<Integer, Judgement> judgements = new TreeMap<>();
    observer.now().keySet().stream()
        .filter(rank -> !history(rank).rounds().isEmpty())
        .forEach(rank -> judgements.put(rank, judge(rank)));
    return judgements;
  }

  private boolean isGrowing() {
    return judgements().values().stream().anyMatch(Judgement::growing);
  }
}
