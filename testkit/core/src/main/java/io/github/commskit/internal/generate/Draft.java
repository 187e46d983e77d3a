package io.github.commskit.internal.generate;

import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan that is being written. It takes only steps that are valid and that the stack offers. */
final class Draft {
  private static final int MOST_BYTES_ON_A_SLOW_LINK = 1000;

  /** Much data through short calls or lost packets takes long, and could pass for a hang. */
  static final Set<Verb> SLOW_THE_LINK = Set.of(Verb.SHORTEN, Verb.LOSE);

  private final Area area;
  private final Setup setup;
  private final List<Step> steps = new ArrayList<>();
  private DryRun run;

  Draft(Area area, Setup setup) {
    this.area = area;
    this.setup = setup;
    this.run = new DryRun(setup, area.stack());
  }

  DryRun state() {
    return run;
  }

  List<Step> steps() {
    return steps;
  }

  /** The shortest name with this stem that no step has given. */
  String freeName(String stem) {
    Set<String> taken =
        steps.stream()
            .flatMap(step -> step.arguments().find("as").stream())
            .collect(Collectors.toSet());
    return IntStream.iterate(1, number -> number + 1)
        .mapToObj(number -> stem + number)
        .filter(name -> !taken.contains(name))
        .findFirst()
        .orElseThrow();
  }

  /** Says whether it was taken. */
  boolean add(Step step) {
    if (step.ranks().isEmpty() || !area.offers(step) || wouldCrawl(step)) {
      return false;
    }
    int before = run.trace().size();
    int open = run.openRequests();
    Set<Integer> leftOut = run.take(step).keySet();
    if (!leftOut.isEmpty()) {
      // Some ranks may have taken it, or have ended a request for it.
      if (run.trace().size() > before
          || run.openRequests() < open
          || leftOut.size() < step.ranks().size()) {
        run = new DryRun(setup, area.stack());
        steps.forEach(run::take);
      }
      return false;
    }
    steps.add(run.asTaken(step));
    return true;
  }

  private boolean wouldCrawl(Step next) {
    List<Step> all = Stream.concat(steps.stream(), Stream.of(next)).toList();
    return all.stream().map(Step::verb).anyMatch(SLOW_THE_LINK::contains)
        && all.stream().anyMatch(step -> step.size() * step.count() > MOST_BYTES_ON_A_SLOW_LINK);
  }
}
