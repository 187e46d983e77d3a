package io.github.commskit.internal.launch;

import io.github.commskit.internal.replay.PlanFile;
import io.github.commskit.internal.run.ScenarioSpec;
import java.util.Optional;
import java.util.Set;

/**
 * A scenario that JUnit has discovered, or a plan.
 *
 * @param uniqueId JUnit's id of the method
 * @param suite the top-level class
 * @param tags JUnit's, of the method and its classes
 */
record DiscoveredScenario(
    ScenarioSpec spec,
    String uniqueId,
    Class<?> suite,
    Set<String> tags,
    boolean builtIn,
    Optional<PlanFile> plan) {
  static DiscoveredScenario of(PlanFile plan, ScenarioSpec spec) {
    return new DiscoveredScenario(spec, "", spec.owner(), Set.of(), false, Optional.of(plan));
  }

  String id() {
    return spec.id();
  }

  boolean slow() {
    return tags.contains("slow");
  }

  /**
   * Whether it may take many times as long as most; {@code long} is {@code slow} but in the default
   * suite.
   */
  boolean takesLong() {
    return slow() || tags.contains("long");
  }

  /**
   * Good behaviour that a correct stack may decline. Only its id, or a glob that starts with {@code
   * policy.}, takes it.
   */
  boolean isPolicy() {
    return builtIn && tags.contains("policy");
  }

  /** A built-in scenario is for plain programs or for rank programs, and a user's for either. */
  boolean suits(boolean plainProgram) {
    return !builtIn || tags.contains("program") == plainProgram;
  }

  boolean isAboutTheAdapter() {
    return builtIn && tags.contains("adapter");
  }
}
