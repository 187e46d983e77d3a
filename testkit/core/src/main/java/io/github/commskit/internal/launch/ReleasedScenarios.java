package io.github.commskit.internal.launch;

import io.github.commskit.Capability;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.run.StackSurvey;
import io.github.commskit.internal.settings.IdPattern;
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
    boolean neededDeadline =
        familyOf(spec).equals("loss.partitioned")
            && !survey.stack(spec.transport()).offers(Capability.DEADLINE);
    // No build of the release has a plain program, so comms.strict holds in full for those.
    return settings.isPlainProgram()
        || (hasFamily(scenario) && !isOnANcclTransport(spec) && !neededDeadline);
  }

  /**
   * Whether a glob that takes this scenario took something in the release, if only an unsupported
   * id.
   */
  boolean knew(IdPattern pattern, DiscoveredScenario scenario) {
    return hasFamily(scenario)
        && !(isOnANcclTransport(scenario.spec()) && pattern.glob().matches(".*@(ib|socket)"));
  }

  private boolean hasFamily(DiscoveredScenario scenario) {
    return !scenario.builtIn() || families.contains(familyOf(scenario.spec()));
  }

  private boolean isOnANcclTransport(ScenarioSpec spec) {
    return settings.command().isEmpty()
        && settings.stack() == Settings.StackKind.NCCL
        && spec.transport().isPresent();
  }

  private static String familyOf(ScenarioSpec spec) {
    String id = spec.id().replaceFirst("@.*", "");
    return spec.variant().isPresent() ? id.substring(0, id.lastIndexOf('.')) : id;
  }
}
