package io.github.commskit.internal.explore;

import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.plan.Plan;
import java.util.List;
import java.util.Set;

/**
 * What a search has met, before it is confirmed.
 *
 * @param history the plans that its ranks have run, with the suspected one last
 * @param leaked the varieties of what they still hold, if it is that and no failure
 */
record Sighting(Area area, List<Plan> history, Trial trial, Set<String> leaked) {
  Plan plan() {
    return history.get(history.size() - 1);
  }
}
