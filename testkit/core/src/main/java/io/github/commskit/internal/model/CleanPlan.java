package io.github.commskit.internal.model;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.PlanParser;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a stack does with no fault. It warms ranks up, and proves their health after a plan. */
public final class CleanPlan {
  private CleanPlan() {}

  /** It uses the same parts of the stack as the given plan. */
  public static Plan like(Plan plan, Stack stack) {
    return of(plan.setup(), stack, plan.has(Verb.Kind.JOB), plan.has(Verb.Kind.TRANSPORT));
  }

  public static Plan of(Setup setup, Stack stack, boolean jobs, boolean transport) {
    List<String> lines = new ArrayList<>();
    int size = setup.ranks();
    if (jobs) {
      lines.addAll(List.of("0 root as a", "all join a"));
      Map<Capability, String> collectives =
          Map.of(
              Capability.BOOTSTRAP,
              "all allgather",
              Capability.BARRIER,
              "all barrier",
              Capability.ALLREDUCE,
              "all allreduce");
      new TreeMap<>(collectives)
          .forEach(
              (capability, line) -> {
                if (stack.offers(capability)
                    && (capability != Capability.ALLREDUCE || setup.communicators())) {
                  lines.add(line);
                }
              });
      lines.add("all leave");
    }
    for (int rank = 0; transport && size > 1 && rank < size; rank++) {
      lines.addAll(
          "%2$d listen as l%1$d\n%1$d connect l%1$d as o%1$d &\n%2$d accept l%1$d as i%1$d\n%1$d write o%1$d &\n%2$d read i%1$d\n%1$d close o%1$d\n%2$d close i%1$d\n%2$d close l%1$d"
              .formatted(rank, (rank + 1) % size)
              .lines()
              .toList());
    }
    return new Plan(
        setup,
        lines.isEmpty()
            ? List.of()
            : new PlanParser("the clean plan", "ranks " + size + "\n" + String.join("\n", lines))
                .parse(size)
                .steps());
  }
}
