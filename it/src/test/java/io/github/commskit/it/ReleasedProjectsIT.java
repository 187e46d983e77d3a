package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The release's consumer projects and rank programs pass under the current build. */
class ReleasedProjectsIT {
  private static final String BOOTSTRAP =
      "protocol.quit,rendezvous.basic,allgather.ordered,barrier.holds";

  @Test
  void scenariosOfTheUsersOwn() {
    Outcome outcome = Release.project("own-scenario").asProcesses().run("verify").assertSucceeded();

    assertThat(outcome.assertVerdict("*", "passed").scenarios())
        .extracting(Outcome.Scenario::id)
        .containsExactlyInAnyOrder(
            "rendezvous.basic",
            "HealthProbeScenario#rootSurvivesAHealthProbe",
            "HealthProbeScenario#aScannerLeavesNothing");
  }

  @Test
  void aRankOnTheJavaSdk() {
    passes(Release.project("java-rank"), BOOTSTRAP);
  }

  @Test
  void aRankInPython() {
    Tier.require(Tier.PYTHON);
    Build build = Release.project("python-rank");
    Shell.run("cp", Fixtures.PYTHON_SDK.toString(), build.directory().toString());
    passes(build, BOOTSTRAP + ",stray.root.close");
  }

  @Test
  void aRankInCOnTheReleasedHeader() {
    passesInC(Release.cRank());
  }

  @Test
  void aRankInCOnTheCurrentHeader() {
    passesInC(Release.compileCRank(Fixtures.INCLUDE).resolve("rank"));
  }

  private static void passesInC(Path program) {
    passes(
        Build.withNoPom().with("command", Fixtures.command(program, "")),
        BOOTSTRAP + ",messages.tags,abort.collective,transport.transfer@*,cleanup.root.close");
  }

  private static void passes(Build build, String scenarios) {
    Outcome outcome = build.inContainers().with("scenarios", scenarios).verify().assertSucceeded();
    for (String id : scenarios.split(",")) {
      outcome.assertVerdict(id, "passed");
    }
  }
}
