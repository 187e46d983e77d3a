package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Slot;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Value;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans that are a little smaller than a given one. They may have steps that are no longer valid.
 */
final class Reductions {
  /** The steps that take what another gives. */
  private static final Map<Verb, Verb> PARTNERS =
      Map.of(
          Verb.SEND,
          Verb.RECV,
          Verb.RECV,
          Verb.SEND,
          Verb.WRITE,
          Verb.READ,
          Verb.READ,
          Verb.WRITE,
          Verb.CONNECT,
          Verb.ACCEPT,
          Verb.ACCEPT,
          Verb.CONNECT,
          Verb.KILL,
          Verb.RESTART);

  private Reductions() {}

  private static Plan without(Plan plan, IntPredicate dropped) {
    return plan.with(
        IntStream.range(0, plan.steps().size())
            .filter(dropped.negate())
            .mapToObj(plan.steps()::get)
            .toList());
  }

  private static Plan replacing(Plan plan, int index, Step step) {
    List<Step> steps = new ArrayList<>(plan.steps());
    steps.set(index, step);
    return plan.with(steps);
  }

  private static IntStream places(Plan plan) {
    return IntStream.range(0, plan.steps().size());
  }

  static List<Plan> withoutRuns(Plan plan, int length) {
    return places(plan)
        .filter(from -> from % length == 0)
        .mapToObj(from -> without(plan, index -> index >= from && index < from + length))
        .toList();
  }

  /** With them, each run that hangs waits much longer. */
  static List<Plan> withoutNetworkFaults(Plan plan) {
    return List.of(without(plan, index -> plan.steps().get(index).verb().kind() == Verb.Kind.HOST));
  }

  static List<Plan> withAShorterEnd(Plan plan) {
    int size = plan.steps().size();
    return Stream.of(size / 2, size * 3 / 4)
        .map(kept -> without(plan, index -> index >= kept))
        .toList();
  }

  /** Without all steps of one verb, or all that come of one job or listener. */
  static List<Plan> withoutAVerb(Plan plan) {
    List<Step> steps = plan.steps();
    return Stream.concat(
            steps.stream()
                .map(Step::verb)
                .filter(verb -> verb != Verb.UNDO)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .map(
                    verb ->
                        without(
                            plan,
                            index ->
                                steps.get(index).verb() == verb
                                    || steps.get(index).verb() == PARTNERS.get(verb))),
            places(plan)
                .filter(
                    index ->
                        steps.get(index).verb() == Verb.ROOT
                            || steps.get(index).verb() == Verb.LISTEN)
                .mapToObj(making -> without(plan, index -> index == making)))
        .toList();
  }

  /** Without a step and its partner, or the others' parts of the same collective. */
  static List<Plan> withoutAPair(Plan plan) {
    List<Step> steps = plan.steps();
    return places(plan)
        .boxed()
        .flatMap(
            first ->
                places(plan)
                    .filter(
                        second ->
                            second > first
                                && steps.get(second).verb()
                                    == PARTNERS.getOrDefault(
                                        steps.get(first).verb(), steps.get(first).verb()))
                    .limit(2)
                    .mapToObj(second -> without(plan, index -> index == first || index == second)))
        .toList();
  }

  /** Ranks that make the same request one after another make it in one step. */
  static List<Plan> withMergedSteps(Plan plan) {
    List<Step> steps = plan.steps();
    return places(plan)
        .boxed()
        .flatMap(
            first ->
                places(plan)
                    .filter(
                        second ->
                            second > first
                                && steps.get(second).verb() == steps.get(first).verb()
                                && steps
                                    .get(second)
                                    .arguments()
                                    .equals(steps.get(first).arguments())
                                && steps.get(first).verb().isRequest()
                                && Collections.disjoint(
                                    steps.get(first).ranks(), steps.get(second).ranks()))
                    .limit(1)
                    .boxed()
                    .flatMap(
                        second -> {
                          Step both =
                              steps
                                  .get(second)
                                  .by(
                                      Stream.concat(
                                              steps.get(first).ranks().stream(),
                                              steps.get(second).ranks().stream())
                                          .sorted()
                                          .toList());
                          return Stream.of(
                              without(replacing(plan, first, both), index -> index == second),
                              without(replacing(plan, second, both), index -> index == first));
                        }))
        .toList();
  }

  static List<Plan> withASimplerStep(Plan plan) {
    return places(plan)
        .boxed()
        .flatMap(
            index -> simpler(plan.steps().get(index)).map(step -> replacing(plan, index, step)))
        .toList();
  }

  private static Stream<Step> simpler(Step step) {
    Arguments arguments = step.arguments();
    Stream<Arguments> fewer =
        step.verb().slots().stream()
            .filter(slot -> slot.optional() && arguments.has(slot.key()))
            .filter(slot -> !slot.key().equals(Arguments.SUBJECT))
            .map(slot -> arguments.without(slot.key()));
    Stream<Arguments> smaller =
        Stream.of(4097, 8192)
            .filter(size -> arguments.number("size", 0) > size)
            .map(size -> arguments.with("size", size));
    return Stream.concat(
        Stream.concat(
            Stream.of(step.leftOpen(false)), Stream.concat(fewer, smaller).map(step::with)),
        step.ranks().size() > 1 && step.verb() != Verb.JOIN
            ? step.ranks().stream().map(rank -> step.by(List.of(rank)))
            : Stream.empty());
  }

  /** Without a variable, a rank, the transport, or hosts that ranks share. */
  static List<Plan> withASimplerSetup(Plan plan) {
    Setup setup = plan.setup();
    List<Plan> simpler = new ArrayList<>();
    for (String name : new TreeSet<>(setup.variables().keySet())) {
      Map<String, String> fewer = new HashMap<>(setup.variables());
      fewer.remove(name);
      simpler.add(new Plan(setup.withVariables(fewer), plan.steps()));
    }
    if (!setup.communicators() && !plan.has(Verb.Kind.TRANSPORT)) {
      simpler.add(new Plan(setup.withTransport(Optional.empty()), plan.steps()));
    }
    simpler.add(new Plan(setup.withRanks(setup.ranks(), 1), plan.steps()));
    for (int rank = setup.ranks() - 1; rank >= 0 && setup.ranks() > 2; rank--) {
      int gone = rank;
      simpler.add(
          new Plan(
              setup.withRanks(setup.ranks() - 1, setup.ranksPerHost()),
              plan.steps().stream().flatMap(step -> withoutRank(step, gone).stream()).toList()));
    }
    return simpler;
  }

  private static Optional<Step> withoutRank(Step step, int gone) {
    UnaryOperator<List<Integer>> renumber =
        ranks ->
            ranks.stream()
                .filter(rank -> rank != gone)
                .map(rank -> rank > gone ? rank - 1 : rank)
                .toList();
    Arguments arguments = step.arguments();
    for (Slot slot : step.verb().slots()) {
      if (slot.value().filter(Value::namesRanks).isPresent() && arguments.has(slot.key())) {
        List<Integer> left = renumber.apply(arguments.ranks(slot.key()).orElseThrow());
        if (left.isEmpty()) {
          return Optional.empty();
        }
        arguments = arguments.with(slot.key(), left);
      }
    }
    // The next member makes the root in its place.
    List<Integer> takers =
        step.verb() == Verb.ROOT && step.ranks().equals(List.of(gone))
            ? arguments.ranks("of").orElse(List.of(0)).subList(0, 1)
            : renumber.apply(step.ranks());
    return Optional.of(step.with(arguments).by(takers))
        .filter(left -> !takers.isEmpty() || step.ranks().isEmpty());
  }
}
