package io.github.commskit.internal.explore;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.generate.Shrinker;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes one sighting to the reports: it finds a plan that shows it, shrinks that, and replays it.
 */
final class Triage {
  private static final Duration LONGEST_SHRINKING = Duration.ofMinutes(2);

  /** Each candidate that hangs or leaks waits out a timeout, so they get a short one. */
  private static final Duration SHORT_TIMEOUT = Duration.ofMillis(1500);

  private static final int FIRST_RUNS = 4;
  private static final int REPLAYS = 4;

  /** The id of any other failure may differ between used ranks and fresh ones. */
  private static final Set<FailureKind> KEEP_THEIR_ID =
      Set.of(FailureKind.CRASH, FailureKind.SANITIZER, FailureKind.WRONG_DATA);

  private final Sighting sighting;
  private final Replays replays;
  private final Timing timing;
  private final Timing brief;
  private final Findings findings;
  private final Steering steering;
  private final Console console;

  /** The failures of each run of the sighting's own plan on fresh ranks. */
  private final List<List<Failure>> rerunsOfTheLast = new ArrayList<>();

  private Optional<Reproduction> alone = Optional.empty();

  Triage(
      Sighting sighting,
      Replays replays,
      Timing timing,
      Findings findings,
      Steering steering,
      Console console) {
    this.sighting = sighting;
    this.replays = replays;
    this.timing = timing;
    this.brief =
        new Timing(
            Collections.min(List.of(SHORT_TIMEOUT, timing.timeout())), timing.startTimeout());
    this.findings = findings;
    this.steering = steering;
    this.console = console;
  }

  /** Whether its last plan fails so often on fresh ranks that shrinking it is likely to work. */
  boolean replaysWell() {
    return alone().filter(found -> found.attempts() < FIRST_RUNS).isPresent();
  }

  /** Says whether it was a new finding. Shrinking ends with the extra time. */
  boolean run(Duration extraTime) {
    Duration limit = Collections.min(List.of(extraTime, LONGEST_SHRINKING));
    long deadline = System.nanoTime() + limit.toNanos();
    Trial first = sighting.trial();
    // Under the short timeout, a slow step in a short row may have passed for the hang.
    Optional<Boolean> isNew =
        alone().isPresent()
            ? shrinkAndReplay(alone().orElseThrow(), deadline)
            : afterEarlierPlans(brief)
                .flatMap(found -> shrinkAndReplay(found, deadline))
                .or(
                    () ->
                        afterEarlierPlans(timing)
                            .flatMap(found -> shrinkAndReplay(found, deadline)));
    // Fresh ranks may have met another bug first, and that one does not stand for this.
    if (first.isCertain()
        && !findings.isReported(first.failures().get(0))
        && (isNew.isEmpty() || KEEP_THEIR_ID.contains(first.failures().get(0).kind()))) {
      Failure failure = first.failures().get(0);
      findings.record(
          failure.findingId(),
          sighting.area(),
          sighting.plan(),
          first,
          rerunsOfTheLast.size(),
          (int)
              rerunsOfTheLast.stream()
                  .filter(rerun -> rerun.stream().anyMatch(each -> each.hasId(failure.findingId())))
                  .count());
      return true;
    } else if (isNew.isPresent()) {
      findings.remember(first.failures());
    } else if (!first.isCertain() && !first.failures().isEmpty()) {
      findings.warn(
          sighting.area(),
          "failed while the ranks were short of a core, and not again on fresh ranks");
    }
    return isNew.orElse(false);
  }

  /** Gives whether its finding is new, or nothing if no replay shows it. */
  private Optional<Boolean> shrinkAndReplay(Reproduction found, long deadline) {
    if (findings.isReported(found.failure())) {
      return Optional.of(false);
    }
    console.print(
        Console.Level.INFO,
        "Shrinking a plan of "
            + Text.count(found.plan().steps().size(), "step")
            + ": "
            + Text.firstLine(found.failure().message()));
    Reproduction shrunk = shrink(found, deadline);
    // Under the short timeout, a slow step may have passed for the hang.
    return replay(shrunk)
        .or(
            () ->
                shrunk.equals(found) || found.timing().equals(timing)
                    ? Optional.empty()
                    : replay(shrink(found.under(timing), deadline)))
        .or(() -> shrunk.equals(found) ? Optional.empty() : replay(found));
  }

  /** The last plan alone usually does it. */
  private Optional<Reproduction> alone() {
    if (rerunsOfTheLast.isEmpty()) {

      List<Plan> runs = Collections.nCopies(FIRST_RUNS, sighting.plan());
      alone =
          sighting.leaked().isEmpty()
              ? tryAll(runs, false, brief).or(() -> tryAll(runs, true, timing))
              : tryAll(runs.subList(0, 2), true, brief);
    }
    return alone;
  }

  /** What its ranks did before may matter. */
  private Optional<Reproduction> afterEarlierPlans(Timing limits) {
    List<Plan> history = sighting.history();
    List<Plan> plans =
        Stream.of(2, 4, 12, history.size())
            .filter(count -> count > 1 && count <= history.size() && sighting.leaked().isEmpty())
            .distinct()
            .map(count -> Plan.inARow(history.subList(history.size() - count, history.size())))
            .toList();
    return tryAll(plans, false, limits);
  }

  private Optional<Reproduction> tryAll(List<Plan> plans, boolean whole, Timing limits) {
    List<Trial> trials = replays.runAll(plans, whole, limits);
    for (int index = 0; index < trials.size(); index++) {
      try (Trial trial = trials.get(index)) {
        if (trial.isCertain()) {
          findings.recordDraft(sighting, plans.get(index), trial);
        }
      }
    }
    List<List<Failure>> results = trials.stream().map(Trial::failures).toList();
    Set<FailureKind> kinds =
        sighting.leaked().isEmpty()
            ? sighting.trial().failures().stream().map(Failure::kind).collect(Collectors.toSet())
            : Set.of(FailureKind.LEAK);
    List<Reproduction> all = new ArrayList<>();
    for (int index = 0; index < plans.size(); index++) {
      Plan plan = plans.get(index);
      if (plan.equals(sighting.plan())) {
        rerunsOfTheLast.add(results.get(index));
      }
      results.get(index).stream()
          .filter(failure -> kinds.contains(failure.kind()))
          .min(Comparator.comparing(findings::isReported))
          .ifPresent(failure -> all.add(new Reproduction(plan, failure, whole, limits, 1)));
    }
    return all.stream()
        .findFirst()
        .map(
            first -> {
              long alike =
                  all.stream()
                      .filter(
                          other -> other.failure().findingId().equals(first.failure().findingId()))
                      .count();
              return new Reproduction(
                  first.plan(),
                  first.failure(),
                  whole,
                  limits,
                  alike >= Collections.frequency(plans, first.plan())
                      ? 1
                      : alike == FIRST_RUNS - 1 ? 2 : FIRST_RUNS);
            });
  }

  private Reproduction shrink(Reproduction start, long deadline) {
    AtomicReference<Reproduction> best = new AtomicReference<>(start);
    Shrinker.shrink(
        start.plan(),
        sighting.area().stack(),
        new Shrinker.Trials() {
          @Override
          public int room() {
            return deadline - System.nanoTime() < 0
                ? 0
                : Math.max(1, replays.atOnce() / start.attempts());
          }

          @Override
          public Optional<Plan> firstThatFails(Plan before, List<Plan> candidates) {
            List<Plan> runs =
                candidates.stream()
                    .flatMap(plan -> Collections.nCopies(start.attempts(), plan).stream())
                    .toList();
            List<List<Failure>> results = replays.failuresOf(runs, start.whole(), start.timing());
            Reproduction current = Objects.requireNonNull(best.get());
            for (int index = 0; index < runs.size(); index++) {
              Plan plan = runs.get(index);
              Optional<Failure> same =
                  results.get(index).stream()
                      .filter(failure -> isTheSame(current, plan, failure))
                      .findFirst();
              if (same.isPresent()) {
                best.set(current.with(plan, same.get()));
                return Optional.of(plan);
              }
            }
            return Optional.empty();
          }
        });
    return Objects.requireNonNull(best.get());
  }

  /** The place of a fault in a call is part of a finding's id, also where the fault is needless. */
  private boolean isTheSame(Reproduction known, Plan plan, Failure failure) {
    ToIntFunction<Plan> callFaults =
        each ->
            (int)
                each.steps().stream().filter(step -> step.verb().kind() == Verb.Kind.CALL).count();
    return failure.findingId().equals(known.failure().findingId())
        || (failure.kind() == known.failure().kind()
            && symptomOf(failure).equals(symptomOf(known.failure()))
            && !findings.isReported(failure)
            && callFaults.applyAsInt(plan) < callFaults.applyAsInt(known.plan()));
  }

  /** The first line of its message, without the ranks, times and addresses. */
  private static String symptomOf(Failure failure) {
    return Text.withoutNumbers(Text.firstLine(failure.message()));
  }

  /** Runs it as a user would. Gives whether its finding is new, or nothing if it has none. */
  private Optional<Boolean> replay(Reproduction shown) {
    List<Trial> trials =
        new ArrayList<>(replays.runAll(Collections.nCopies(REPLAYS, shown.plan()), true, timing));
    try {
      Function<Trial, Optional<Failure>> same = trial -> sameAs(shown, trial.failures());
      List<Trial> failed =
          trials.stream()
              .filter(trial -> same.apply(trial).isPresent())
              .sorted(
                  Comparator.comparing((Trial trial) -> !trial.isCertain())
                      .thenComparing(
                          trial ->
                              !same.apply(trial)
                                  .orElseThrow()
                                  .findingId()
                                  .equals(shown.failure().findingId())))
              .toList();
      if (failed.isEmpty()) {
        return Optional.empty();
      }
      Trial best = failed.get(0);
      if (!best.isCertain()) {
        Trial alone = replays.run(shown.plan(), true, timing, Turn.CONFIRMING);
        trials.add(alone);
        best = new Trial(best.facts().plus(new Fact.RunAlone(alone.facts())), best.evidence());
      }
      Optional<Failure> failure = sameAs(shown, best.certainFailures());
      if (failure.isEmpty()) {
        return Optional.empty();
      }

      Set<String> signs = Steering.signsOf(shown.plan(), sighting.area().stack());
      if (failure.get().kind() == FailureKind.LEAK) {
        steering.expectLeak(signs);
      } else {
        steering.avoid(signs);
      }
      if (findings.isReported(failure.get())) {
        return Optional.of(false);
      }
      String id = failure.get().findingId();
      findings.record(
          id,
          sighting.area(),
          shown.plan(),
          best,
          trials.size(),
          (int)
              trials.stream()
                  .filter(trial -> trial.failures().stream().anyMatch(each -> each.hasId(id)))
                  .count());
      return Optional.of(true);
    } finally {
      trials.forEach(Trial::close);
    }
  }

  /** The one with its id, or else one of its kind. */
  private static Optional<Failure> sameAs(Reproduction shown, List<Failure> failures) {
    return failures.stream()
        .filter(failure -> failure.kind() == shown.failure().kind())
        .min(
            Comparator.comparing(
                failure -> !failure.findingId().equals(shown.failure().findingId())));
  }
}
