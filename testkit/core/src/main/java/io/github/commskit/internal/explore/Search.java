package io.github.commskit.internal.explore;

import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.generate.Generator;
import io.github.commskit.internal.generate.Series;
import io.github.commskit.internal.job.JobRun;
import io.github.commskit.internal.leak.LeakWatch;
import io.github.commskit.internal.outcome.Outcome;
import io.github.commskit.internal.outcome.Verdict;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.replay.PlanRun;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.time.Timing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Runs series of plans, each on processes that it keeps, until something new has gone wrong. */
final class Search {
  private static final int VARIATIONS = 2;
  private static final int SERIES_IN_A_ROUND = 200;

  private final Run run;
  private final Timing timing;
  private final SeriesQueue queue;
  private final Steering steering;
  private final Progress progress;
  private final Findings findings;

  private final Queue<Sighting> sightings = new ConcurrentLinkedQueue<>();

  /** The errors and the logged source lines that some plan has reached. */
  private final Set<String> reached = ConcurrentHashMap.newKeySet();

  Search(
      Run run,
      Timing timing,
      SeriesQueue queue,
      Steering steering,
      Progress progress,
      Findings findings) {
    this.run = run;
    this.timing = timing;
    this.queue = queue;
    this.steering = steering;
    this.progress = progress;
    this.findings = findings;
  }

  /** Gives what it has met, which is nothing if the round or the budget has ended first. */
  List<Sighting> round(Workers workers, int ranks) {
    workers.run(
        Collections.nCopies(SERIES_IN_A_ROUND, new Workers.Task(this::runASeries, ranks, 0)));
    List<Sighting> met = List.copyOf(sightings);
    sightings.clear();
    return met;
  }

  private boolean shouldStop() {
    return !sightings.isEmpty() || progress.isOver();
  }

  private void runASeries() {
    if (!shouldStop()) {
      queue.take().ifPresent(this::runAll);
    }
  }

  private void runAll(Series series) {
    try {
      while (!shouldStop() && findings.canRun(series.area()) && hasAPlan(series)) {
        new Session(series).run();
      }
    } finally {
      queue.giveBack(series);
    }
  }

  private boolean hasAPlan(Series series) {
    while (!series.plans().isEmpty()
        && steering.avoids(Steering.signsOf(series.plans().element(), series.area().stack()))) {
      series.plans().remove();
    }
    return !series.plans().isEmpty();
  }

  /** The plans of a series that run on one set of processes. */
  private final class Session {
    private final Series series;
    private final Area area;
    private final List<Plan> history = new ArrayList<>();
    private final List<Set<String>> signs = new ArrayList<>();
    private final Set<Integer> passedOver = new HashSet<>();
    private Optional<LeakWatch.Suspect> suspect = Optional.empty();
    private int passed;

    Session(Series series) {
      this.series = series;
      this.area = series.area();
    }

    void run() {
      Trial trial =
          Trial.of(
              run,
              area,
              series.setup(),
              Turn.BESIDE_OTHERS,
              timing,
              job -> ranks -> runPlans(job, PlanRun.forSearching(ranks, series.setup())));
      Outcome outcome = trial.outcome();
      boolean notChecked =
          outcome.notChecked().isPresent()
              && outcome.failures().isEmpty()
              && outcome.errors().isEmpty();
      if (outcome.verdict() != Verdict.PASSED && passed < history.size()) {
        steering.count(signs.get(passed), false);
        if (!notChecked) {
          progress.countPlan(area);
        }
      }
      if (notChecked) {
        findings.couldNotRun(area, trial.facts(), progress.plansIn(area) == 0);
        if (passed == 0) {
          // Its settings may be what the stack declines.
          series.plans().clear();
        }
      } else if (history.isEmpty() && outcome.verdict() != Verdict.PASSED) {
        findings.couldNotStart(area, trial.facts());
      } else if (outcome.verdict() != Verdict.PASSED && !findings.knowsAllOf(trial.failures())) {
        sightings.add(new Sighting(area, List.copyOf(history), trial, Set.of()));
        return;
      } else if (suspect.isPresent()) {
        sightings.add(
            new Sighting(
                area,
                List.copyOf(history.subList(0, suspect.get().episode() + 1)),
                trial,
                suspect.get().varieties()));
        return;
      }
      trial.close();
    }

    private void runPlans(JobRun job, PlanRun ranks) {
      Plan warmUp = area.cleanPlan(series.setup());
      if (!steering.avoids(Steering.signsOf(warmUp, area.stack()))) {
        runPlan(job, ranks, warmUp);
      }
      while (suspect.isEmpty() && (history.isEmpty() || !shouldStop()) && hasAPlan(series)) {
        Plan plan = series.plans().remove();
        if (runPlan(job, ranks, plan)) {
          for (int index = 0; index < VARIATIONS; index++) {
            series
                .plans()
                .addFirst(
                    Generator.vary(
                        area, plan, series.seed() + 31L * plan.text().hashCode() + index));
          }
        }
        progress.countPlan(area);
        choose(job.leakWatch().suspects());
      }
      if (suspect.isEmpty()) {
        choose(job.leakWatch().suspectsAtTheEnd());
      }
    }

    /** Says whether it has reached something new. */
    private boolean runPlan(JobRun job, PlanRun ranks, Plan plan) {
      history.add(plan);
      signs.add(Steering.signsOf(plan, area.stack()));
      job.forgetFaults();
      Set<String> errors = ranks.run(plan);
      job.leakWatch().lookAfter(passed);
      steering.count(signs.get(passed++), true);
      return reached.addAll(Stream.concat(errors.stream(), job.loggedLines().stream()).toList());
    }

    private void choose(List<LeakWatch.Suspect> suspects) {
      suspect =
          suspects.stream()
              .filter(
                  each ->
                      passedOver.add(each.episode())
                          && steering.isWorthChecking(signs.get(each.episode()), each.varieties()))
              .findFirst();
    }
  }
}
