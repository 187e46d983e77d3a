package io.github.commskit.internal.explore;

import io.github.commskit.Stack;
import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Verb;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the search away from what it has found already. Thread-safe. */
final class Steering {
  private static final int FAILURES_TO_AVOID = 3;
  private static final int MOST_PASSES_PER_FAILURE = 4;

  /** So that what was only beside a failure can clear its name. */
  private static final int LET_THROUGH_ONE_IN = 25;

  /** What the shortest plan of each finding does. */
  private final Set<Set<String>> triggers = new HashSet<>();

  private final Set<Set<String>> leakTriggers = new HashSet<>();
  private final Map<String, Integer> passes = new HashMap<>();
  private final Map<String, Integer> failures = new HashMap<>();
  private final Map<String, Integer> pointlessChecks = new HashMap<>();
  private final Map<String, Integer> ignoredSuspects = new HashMap<>();
  private int avoided;

  /** What a plan does, and where, in no order. */
  static Set<String> signsOf(Plan plan, Stack stack) {
    Setup setup = plan.setup();
    String where =
        setup.communicators()
            ? "communicators" + setup.transport().orElse("")
            : plan.has(Verb.Kind.TRANSPORT) ? setup.transport().orElse("") : "";
    return Stream.concat(
            DryRun.of(plan, stack).trace().stream().map(sign -> where + ": " + sign),
            setup.variables().entrySet().stream().map(Object::toString))
        .collect(Collectors.toSet());
  }

  synchronized boolean avoids(Set<String> signs) {
    return triggers.stream().anyMatch(signs::containsAll)
        || (signs.stream().anyMatch(this::oftenFails) && ++avoided % LET_THROUGH_ONE_IN != 0);
  }

  private boolean oftenFails(String sign) {
    int failed = failures.getOrDefault(sign, 0);
    return failed >= FAILURES_TO_AVOID
        && passes.getOrDefault(sign, 0) <= MOST_PASSES_PER_FAILURE * failed;
  }

  /** A plan has run to its end, or has not. */
  synchronized void count(Set<String> signs, boolean passed) {
    signs.forEach(sign -> (passed ? passes : failures).merge(sign, 1, Integer::sum));
  }

  synchronized void avoid(Set<String> signs) {
    triggers.add(signs);
  }

  /** A leak does not stop a search, so its plans go on running and only are not checked again. */
  synchronized void expectLeak(Set<String> signs) {
    leakTriggers.add(signs);
  }

  synchronized boolean expectsLeak(Set<String> signs) {
    return leakTriggers.stream().anyMatch(signs::containsAll);
  }

  /**
   * Each check of these varieties that shows nothing new makes the pause before the next four times
   * as long.
   */
  synchronized boolean isWorthChecking(Set<String> signs, Set<String> varieties) {
    return !expectsLeak(signs)
        && varieties.stream()
                .filter(
                    variety ->
                        ignoredSuspects.merge(variety, 1, Integer::sum)
                            >= Math.pow(4, pointlessChecks.getOrDefault(variety, 0)))
                .count()
            > 0;
  }

  synchronized void checkedInVain(Set<String> varieties) {
    for (String variety : varieties) {
      pointlessChecks.merge(variety, 1, Integer::sum);
      ignoredSuspects.remove(variety);
    }
  }
}
