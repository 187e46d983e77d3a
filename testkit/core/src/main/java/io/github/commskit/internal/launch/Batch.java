package io.github.commskit.internal.launch;

import io.github.commskit.CommsScenario;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/**
 * Scenarios that JUnit runs in one go, one after another.
 *
 * @param alone whether nothing else may run meanwhile
 */
record Batch(List<DiscoveredScenario> scenarios, boolean alone) {
  /** A class stays whole if it runs alone, or has steps that its scenarios share. */
  static List<Batch> of(List<DiscoveredScenario> chosen) {
    List<Batch> batches = new ArrayList<>();
    chosen.stream()
        .collect(
            Collectors.groupingBy(
                DiscoveredScenario::suite, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (suite, scenarios) -> {
              boolean parallel =
                  AnnotationSupport.findAnnotation(suite, CommsScenario.class)
                      .filter(CommsScenario::parallel)
                      .isPresent();
              if (scenarios.get(0).plan().isPresent()) {
                scenarios.forEach(plan -> batches.add(new Batch(List.of(plan), false)));
              } else if (parallel
                  && scenarios.stream()
                      .map(scenario -> scenario.spec().owner())
                      .noneMatch(Batch::sharesSteps)
                  && !sharesSteps(suite)) {
                scenarios.forEach(
                    scenario ->
                        batches.add(new Batch(List.of(scenario), needsTheMachine(scenario))));
              } else {
                batches.add(
                    new Batch(
                        scenarios,
                        !parallel || scenarios.stream().anyMatch(Batch::needsTheMachine)));
              }
            });
    return batches;
  }

  /**
   * For a run side by side. Its end would wait for a long one with idle cores, and so would one
   * that runs alone.
   */
  static List<Batch> inStartingOrder(List<Batch> batches) {
    return spreadOut(batches)
        .sorted(
            Comparator.comparing((Batch batch) -> !batch.givesTheLimits())
                .thenComparing(Batch::alone)
                .thenComparing(batch -> !batch.startsEarlyFor(DiscoveredScenario::slow))
                .thenComparing(batch -> !batch.startsEarlyFor(DiscoveredScenario::takesLong)))
        .toList();
  }

  /**
   * The variants of a scenario all work or all wait, so they are mixed with those of others: the
   * cores are then busy with fewer hosts. The last ones are the slowest, and go first.
   */
  private static Stream<Batch> spreadOut(List<Batch> batches) {
    IdentityHashMap<Batch, Double> places = new IdentityHashMap<>();
    for (List<Batch> variants :
        batches.stream()
            .filter(batch -> batch.scenarios.get(0).plan().isEmpty())
            .collect(Collectors.groupingBy(batch -> batch.scenarios.get(0).uniqueId()))
            .values()) {
      for (int index = 0; index < variants.size(); index++) {
        places.put(variants.get(index), 1 - (index + 1.0) / variants.size());
      }
    }
    return batches.stream().sorted(Comparator.comparing(batch -> places.getOrDefault(batch, 0.0)));
  }

  /** A plain program's other scenarios take their limits from its run with no fault. */
  private boolean givesTheLimits() {
    return scenarios.stream().anyMatch(scenario -> scenario.id().equals("program.runs"));
  }

  private boolean startsEarlyFor(Predicate<DiscoveredScenario> reason) {
    return !alone && scenarios.stream().anyMatch(reason);
  }

  private static boolean sharesSteps(Class<?> type) {
    return Stream.of(TestInstance.class, TestMethodOrder.class)
            .anyMatch(mark -> AnnotationSupport.isAnnotated(type, mark))
        || Stream.of(BeforeAll.class, AfterAll.class)
            .anyMatch(
                mark ->
                    !AnnotationSupport.findAnnotatedMethods(
                            type, mark, HierarchyTraversalMode.TOP_DOWN)
                        .isEmpty());
  }

  private static boolean needsTheMachine(DiscoveredScenario scenario) {
    return scenario.tags().contains("alone");
  }
}
