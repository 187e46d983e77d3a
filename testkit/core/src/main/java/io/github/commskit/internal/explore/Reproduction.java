package io.github.commskit.internal.explore;

import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.time.Timing;

/**
 * A plan that shows a failure on fresh ranks, and how it must be run for that.
 *
 * @param whole whether it needs all that a scenario does with a plan, and not only one run
 * @param attempts how often a candidate is run before it counts as harmless
 */
record Reproduction(Plan plan, Failure failure, boolean whole, Timing timing, int attempts) {
  Reproduction with(Plan smaller, Failure its) {
    return new Reproduction(smaller, its, whole, timing, attempts);
  }

  Reproduction under(Timing other) {
    return new Reproduction(plan, failure, whole, other, attempts);
  }
}
