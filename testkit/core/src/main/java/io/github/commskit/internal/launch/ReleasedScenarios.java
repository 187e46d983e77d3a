package io.github.commskit.internal.launch;

import io.github.commskit.Capability;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.run.StackSurvey;
import io.github.commskit.internal.settings.Settings;
import java.util.Set;

/**
 * The scenarios that could be skipped in the first release. A build that passed with it under
 * {@code comms.strict} must not fail only because an upgrade has brought one more that its machine
 * cannot run.
 */
final class ReleasedScenarios {
  private final Set<String> families;
  private final Settings settings;
  private final StackSurvey survey;

  ReleasedScenarios(Settings settings, StackSurvey survey) {
    this.families =
        Set.copyOf(Discovery.linesOf("/io/github/commskit/internal/launch/released-scenarios.txt"));
    this.settings = settings;
    this.survey = survey;
  }

  boolean has(DiscoveredScenario scenario) {
    ScenarioSpec spec = scenario.spec();
    String family = spec.id().replaceFirst("@.*", "");
    family = spec.variant().isPresent() ? family.substring(0, family.lastIndexOf('.')) : family;
    boolean ncclTransport =
        settings.command().isEmpty()
            && settings.stack() == Settings.StackKind.NCCL
            && spec.transport().isPresent();
    boolean neededDeadline =
        family.equals("loss.partitioned")
            && !survey.stack(spec.transport()).offers(Capability.DEADLINE);
    return !scenario.builtIn() || (families.contains(family) && !ncclTransport && !neededDeadline);
  }
}
