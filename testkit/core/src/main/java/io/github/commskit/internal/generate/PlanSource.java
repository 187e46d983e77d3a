package io.github.commskit.internal.generate;

import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An area's plans of a seed, in series. They depend on nothing that the stack does. */
public final class PlanSource {
  private static final int PLANS_IN_A_SERIES = 50;

  /** A guest is slow, and would keep the other areas waiting. */
  private static final int PLANS_IN_GUESTS = 10;

  private static final int RIVALS = 2;

  /** About what it costs to end a plan and to look for leaks. */
  private static final int STEPS_OF_AN_END = 10;

  private final Setup largest;
  private final Map<String, List<String>> vary;
  private final Area area;
  private final Random random;

  /** How many plans have had each pair of steps. */
  private final Map<String, Integer> pairs = new HashMap<>();

  /** {@code largest} has the most ranks that a plan may have, and their number on each host. */
  public PlanSource(Area area, Setup largest, Map<String, List<String>> vary, long seed) {
    this.area = area;
    this.largest = largest;
    this.vary = vary;
    this.random = new Random(new SplittableRandom(seed ^ area.id().hashCode()).nextLong());
  }

  public Area area() {
    return area;
  }

  public Series next() {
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
      Plan chosen = rarest(setup);
      if (chosen.hasARequest()) {
        plans.add(chosen);
      }
    }
    return new Series(area, setup, random.nextLong(), plans);
  }

  /** Of a few plans, the one with the pairs of steps that have been made least, for its length. */
  private Plan rarest(Setup setup) {
    record Rival(Plan plan, List<String> pairs) {}
    Rival best =
        Stream.generate(() -> Generator.generate(area, setup, random.nextLong()))
            .limit(RIVALS)
            .map(plan -> new Rival(plan, pairsIn(plan)))
            .max(
                Comparator.comparingDouble(
                    rival ->
                        rarity(rival.pairs()) / (rival.plan().steps().size() + STEPS_OF_AN_END)))
            .orElseThrow();
    best.pairs().forEach(pair -> pairs.merge(pair, 1, Integer::sum));
    return best.plan();
  }

  private double rarity(List<String> some) {
    return some.stream().mapToDouble(pair -> 1 / Math.sqrt(1 + pairs.getOrDefault(pair, 0))).sum();
  }

  private List<String> pairsIn(Plan plan) {
    List<String> trace = DryRun.of(plan, area.stack()).trace();
    return IntStream.range(1, trace.size())
        .mapToObj(index -> trace.get(index - 1) + ", " + trace.get(index))
        .distinct()
        .toList();
  }
}
