package io.github.commskit.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A scenario as data. */
public record Plan(Setup setup, List<Step> steps) {
  public static final int MOST_STEPS = 5000;

  public Plan {
    steps = List.copyOf(steps);
  }

  /** Plans of one setup, one after another on the same processes. */
  public static Plan inARow(List<Plan> plans) {
    List<Step> all = new ArrayList<>();
    for (Plan plan : plans) {
      if (!all.isEmpty()) {
        all.add(Step.of(List.of(), Verb.END, Arguments.NONE, false));
      }
      all.addAll(plan.steps());
    }
    return plans.get(0).with(all);
  }

  public Plan with(List<Step> others) {
    return new Plan(setup, others);
  }

  public boolean hasARequest() {
    return steps.stream().anyMatch(step -> step.verb().isRequest());
  }

  public boolean has(Verb.Kind kind) {
    return steps.stream().anyMatch(step -> step.verb().kind() == kind);
  }

  /** The words of {@code can=} that a stack must have. */
  public Set<String> needs() {
    return Stream.concat(
            steps.stream().flatMap(Step::needs),
            Stream.of("communicators").filter(word -> setup.communicators()))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** What {@link PlanParser} reads as this very plan. */
  public String text() {
    return Stream.concat(
            setup.lines().stream(), steps.stream().map(step -> step.text(setup.ranks())))
        .collect(Collectors.joining("\n", "", "\n"));
  }
}
