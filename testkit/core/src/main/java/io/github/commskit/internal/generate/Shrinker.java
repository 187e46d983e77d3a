package io.github.commskit.internal.generate;

import io.github.commskit.Stack;
import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Plan;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Makes a plan smaller for as long as it still fails. It knows nothing of how plans are run. */
public final class Shrinker {
  private final Stack stack;
  private final Trials trials;
  private final Set<Plan> tried = new HashSet<>();
  private Plan best;

  /** Runs candidates. */
  public interface Trials {
    /** How many it takes at once; 0 ends the shrinking. */
    int room();

    /** The first of them that fails in the same way. */
    Optional<Plan> firstThatFails(Plan best, List<Plan> candidates);
  }

  private Shrinker(Plan plan, Stack stack, Trials trials) {
    this.best = plan;
    this.stack = stack;
    this.trials = trials;
    tried.add(plan);
  }

  public static Plan shrink(Plan plan, Stack stack, Trials trials) {
    return new Shrinker(plan, stack, trials).run();
  }

  private Plan run() {
    pass(Reductions::withoutNetworkFaults);
    for (boolean smaller = true; smaller && trials.room() > 0; ) {
      Plan before = best;
      for (int length = best.steps().size() / 2; length > 8; length /= 2) {
        int chunk = length;
        pass(plan -> Reductions.withoutRuns(plan, chunk));
      }
      pass(Reductions::withoutAVerb);
      pass(Reductions::withAShorterEnd);
      pass(Reductions::withASimplerSetup);
      pass(plan -> Reductions.withoutRuns(plan, 1));
      pass(Reductions::withoutAPair);
      pass(Reductions::withMergedSteps);
      pass(Reductions::withASimplerStep);
      smaller = !best.equals(before);
    }
    return best;
  }

  /** After a success it goes on at the same place, where the next candidate now stands. */
  private void pass(Function<Plan, List<Plan>> reduction) {
    List<Plan> candidates = reduction.apply(best);
    for (int next = 0; next < candidates.size() && trials.room() > 0; ) {
      Map<Plan, Integer> batch = new LinkedHashMap<>();
      for (int room = trials.room(); next < candidates.size() && batch.size() < room; next++) {
        Plan valid = DryRun.repaired(candidates.get(next), stack);
        if (valid.hasARequest() && !tried.contains(valid)) {
          batch.putIfAbsent(valid, next);
        }
      }
      Optional<Plan> found =
          batch.isEmpty()
              ? Optional.empty()
              : trials.firstThatFails(best, List.copyOf(batch.keySet()));
      batch.keySet().stream()
          .takeWhile(plan -> !found.equals(Optional.of(plan)))
          .forEach(tried::add);
      if (found.isPresent()) {
        best = found.get();
        tried.add(best);
        next = Objects.requireNonNull(batch.get(best));
        candidates = reduction.apply(best);
      }
    }
  }
}
