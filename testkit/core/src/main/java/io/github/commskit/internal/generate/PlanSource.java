package io.github.commskit.internal.generate;

import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The plans of a seed, in series. They depend on nothing that the stack does. */
public final class PlanSource {
  private static final int PLANS_IN_A_SERIES = 50;

  /** A guest is slow, and would keep the other areas waiting. */
  private static final int PLANS_IN_GUESTS = 10;

  private final List<Area> areas;
  private final Setup largest;
  private final Map<String, List<String>> vary;
  private final Random random;
  private final Set<String> pairs = new HashSet<>();
  private int made;

  /** {@code largest} has the most ranks that a plan may have, and their number on each host. */
  public PlanSource(List<Area> areas, Setup largest, Map<String, List<String>> vary, long seed) {
    this.areas = areas;
    this.largest = largest;
    this.vary = vary;
    this.random = new Random(new SplittableRandom(seed).nextLong());
  }

  public Series next() {
    Area area = areas.get(made++ % areas.size());
    int perHost = area.stack().usesRdma() ? 1 : largest.ranksPerHost();
    int ranks =
        area.stack().usesRdma()
            ? 2
            : Math.max(
                area.links() ? 2 : 1,
                Math.min(largest.ranks(), Mix.pick(random, List.of(2, 3, 3, largest.ranks()))));
    Map<String, String> variables = new HashMap<>();
    vary.forEach((name, values) -> variables.put(name, Mix.pick(random, values)));
    Setup setup =
        new Setup(ranks, perHost, area.transport(), area.communicators(), Map.copyOf(variables));
    Deque<Plan> plans = new ArrayDeque<>();
    for (int index = 0;
        index < (area.stack().usesRdma() ? PLANS_IN_GUESTS : PLANS_IN_A_SERIES);
        index++) {
      Plan first = Generator.generate(area, setup, random.nextLong());
      // One with no new pair of steps gets a rival.
      Plan chosen =
          pairs.addAll(pairsIn(area, first))
              ? first
              : Optional.of(Generator.generate(area, setup, random.nextLong()))
                  .filter(second -> pairs.addAll(pairsIn(area, second)))
                  .orElse(first);
      if (chosen.hasARequest()) {
        plans.add(chosen);
      }
    }
    return new Series(area, setup, random.nextLong(), plans);
  }

  private static List<String> pairsIn(Area area, Plan plan) {
    List<String> trace = DryRun.of(plan, area.stack()).trace();
    return IntStream.range(1, trace.size())
        .mapToObj(index -> area.id() + ": " + trace.get(index - 1) + ", " + trace.get(index))
        .toList();
  }
}
