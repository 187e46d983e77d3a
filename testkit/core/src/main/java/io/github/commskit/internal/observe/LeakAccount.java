package io.github.commskit.internal.observe;

import io.github.commskit.LeakCheck;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.session.Watch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The leak check: see {@link LeakCheck} for its rules. */
public record LeakAccount(
    Books books, Runnable warmUp, Optional<Runnable> control, Optional<Runnable> preparation)
    implements LeakCheck {
  private static final int ROUNDS_TO_PROVE_GROWTH = 3;
  private static final int SHOWN_LINES = 6;
  private static final Duration INTERVAL = Duration.ofMillis(25);
  private static final Duration BRIEFLY = Duration.ofMillis(500);

  /**
   * Whose holdings are counted.
   *
   * @param subjects asked late, because ranks start on first use
   * @param timeout how long a rank may take to release things
   */
  public record Books(
      Watch watch, Supplier<List<Subject>> subjects, Duration timeout, int slowdown) {}

  /** One rank's state before an episode, and after the preparation for it. */
  private record Baseline(
      Subject subject, Inventory before, Inventory prepared, Inventory allowance) {
    Inventory gained() {
      return Inventory.take(subject).notIn(prepared.notIn(before)).gainedSince(before);
    }
  }

  private record Leftover(Baseline baseline, Inventory things) {}

  public static LeakCheck of(Books books) {
    return new LeakAccount(books, () -> {}, Optional.empty(), Optional.empty());
  }

  @Override
  public LeakCheck warmUp(Runnable cleanRun) {
    return new LeakAccount(books, cleanRun, control, preparation);
  }

  @Override
  public LeakCheck control(Runnable cleanRun) {
    return new LeakAccount(books, warmUp, Optional.of(cleanRun), preparation);
  }

  @Override
  public LeakCheck preparing(Runnable step) {
    return new LeakAccount(books, warmUp, control, Optional.of(step));
  }

  @Override
  public void assertNoneAfter(String what, Runnable episode) {
    warmUp.run();
    Map<Subject, Inventory> allowances = new HashMap<>();
    if (control.isPresent()) {
      List<Baseline> baselines = baselines(Map.of(), Optional.empty());
      control.get().run();
      leftAfterWaiting(baselines, briefly())
          .forEach(left -> allowances.put(left.baseline().subject(), left.things()));
    }
    for (int round = 1; ; round++) {
      List<Baseline> baselines = baselines(allowances, preparation);
      episode.run();
      List<Leftover> left = leftAfterWaiting(baselines, briefly());
      if (!left.isEmpty() && proven(left, round)) {
        left = leftAfterWaiting(baselines, books.timeout());
      }
      if (left.isEmpty()) {
        return;
      }
      if (proven(left, round)) {
        throw new StackFailure(
            left.stream()
                .map(leftover -> describe(leftover, what))
                .collect(Collectors.joining("\n")));
      }
    }
  }

  private static boolean proven(List<Leftover> left, int round) {
    return round == ROUNDS_TO_PROVE_GROWTH
        || left.stream().anyMatch(leftover -> leftover.things().provesALeak());
  }

  private Duration briefly() {
    return BRIEFLY.multipliedBy(books.slowdown());
  }

  private List<Baseline> baselines(Map<Subject, Inventory> allowances, Optional<Runnable> step) {
    List<Subject> subjects = books.subjects().get();
    List<Inventory> before = settled(subjects);
    step.ifPresent(Runnable::run);
    List<Inventory> prepared = step.isPresent() ? settled(subjects) : before;
    return IntStream.range(0, subjects.size())
        .mapToObj(
            index ->
                new Baseline(
                    subjects.get(index),
                    before.get(index),
                    prepared.get(index),
                    allowances.getOrDefault(subjects.get(index), new Inventory(List.of()))))
        .toList();
  }

  private List<Inventory> settled(List<Subject> subjects) {
    Quiet.await(books.watch(), subjects, books.slowdown());
    return Parallel.map(subjects, Inventory::take);
  }

  private List<Leftover> leftAfterWaiting(List<Baseline> baselines, Duration limit) {
    List<Leftover> left = new ArrayList<>();
    books
        .watch()
        .poll(
            "the ranks to release what they hold",
            limit,
            INTERVAL,
            () -> {
              left.clear();
              left.addAll(
                  Parallel.map(
                      baselines,
                      baseline ->
                          new Leftover(baseline, baseline.gained().less(baseline.allowance()))));
              left.removeIf(leftover -> leftover.things().isEmpty());
              return left.isEmpty();
            });
    return left;
  }

  private String describe(Leftover left, String what) {
    Inventory allowance = left.baseline().allowance();
    List<String> details = new ArrayList<>(left.things().details());
    if (details.size() > SHOWN_LINES) {
      details.subList(SHOWN_LINES, details.size()).clear();
      details.add("and more, listed in ranks.txt");
    }
    return left.baseline().subject().who()
        + " kept "
        + left.things().totals()
        + " after "
        + what
        + (control.isEmpty()
            ? ""
            : allowance.isEmpty()
                ? "; a run with no fault keeps 0"
                : ", beyond the " + allowance.totals() + " that a run with no fault keeps")
        + Text.below(details);
  }
}
