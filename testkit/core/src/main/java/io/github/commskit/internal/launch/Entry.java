package io.github.commskit.internal.launch;

import io.github.commskit.internal.run.ScenarioSpec;

/**
 * A scenario as JUnit has discovered it.
 *
 * @param uniqueId JUnit's id of the method
 * @param suite JUnit's id of the top-level class
 */
record Entry(ScenarioSpec spec, String uniqueId, String suite, boolean slow) {
  String id() {
    return spec.id();
  }
}
