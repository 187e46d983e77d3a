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
    passesInC(Release.sources().resolve("testkit/include"));
  }

  @Test
  void aRankInCOnTheCurrentHeader() {
    passesInC(Fixtures.INCLUDE);
  }

  private static void passesInC(Path include) {
    Tier.require(Tier.COMPILER);
    Build build = Build.inCopyOf(Release.sources().resolve("it/ranks/c"));
    Shell.run("cp", include + "/comms_rank.h", build.directory().toString());
    Shell.run("make", "-C", build.directory().toString(), "INCLUDE=.", "OUT=out", "CFLAGS=-O0");
    passes(
        build.with("command", "out/rank"),
        BOOTSTRAP + ",messages.tags,abort.collective,transport.transfer@*,cleanup.root.close");
  }

  private static void passes(Build build, String scenarios) {
    Outcome outcome = build.inContainers().with("scenarios", scenarios).verify().assertSucceeded();
    for (String id : scenarios.split(",")) {
      outcome.assertVerdict(id, "passed");
    }
  }
}
