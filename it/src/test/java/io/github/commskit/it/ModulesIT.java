package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Failsafe's habits: modules, executions, parallel builds, toolchains and skip flags. */
class ModulesIT {
  private static final String ID = "SiblingScenario#saysWhereItRan";

  private static Outcome in(String module, Outcome whole) {
    return new Outcome(
        whole.status(), whole.log(), whole.directory().resolve(module), whole.took());
  }

  @Test
  @Tag("sweep")
  void aParallelBuildFailsIsReplayedAndAdoptsItsFailure() throws IOException {
    Build build = Build.of("modules").asProcesses().argument("-Djob.size=2");
    Files.writeString(
        build.directory().resolve("toolchains.xml"),
        """
        <toolchains><toolchain>
          <type>jdk</type>
          <provides><version>25</version></provides>
          <configuration><jdkHome>%s</jdkHome></configuration>
        </toolchain></toolchains>
        """
            .formatted(Tier.jdk25()));

    Outcome first = build.run("-t", "toolchains.xml", "-T2", "-fae", "verify").assertFailed(ID);

    in("checks", first).assertVerdict(ID, "failed", "2 ranks on JDK 25");
    assertThat(in("twice", first).file("first/comms-report.json")).contains("\"passed\"");
    assertThat(in("twice", first).file("second/comms-report.json")).contains("\"passed\"");
    assertThat(first.log()).doesNotContain("not marked as thread-safe", "@threadSafe");

    Path pom = build.directory().resolve("checks/pom.xml");
    String snippet = Printed.match(first, "(?s)(<knownFailures>.*</knownFailures>)");
    assertThat(snippet).doesNotContain("[INFO]");
    Files.writeString(pom, Files.readString(pom).replace("<ranks>", snippet + "<ranks>"));
    Outcome again = build.paste(Printed.replay(first, ID)).assertSucceeded();

    in("checks", again).assertVerdict(ID, "known-failure", "2 ranks on JDK 25");
    assertThat(in("words", again).reports()).doesNotExist();

    Outcome typed =
        build
            .with("module", "checks")
            .argument("-Djob.size=3")
            .run("-t", "toolchains.xml", Build.PLUGIN + ":verify@own")
            .assertSucceeded();
    in("checks", typed).assertVerdict(ID, "known-failure", "3 ranks on JDK 25");
    assertThat(again.reports()).doesNotExist();
  }

  @Test
  void aTypedGoalSkipsOtherModulesAndNamesTheExecutionThatItLeavesOut() {
    Outcome outcome =
        Build.of("modules")
            .asProcesses()
            .run("-pl", ".,twice", Build.PLUGIN + ":verify", Build.PLUGIN + ":help")
            .assertSucceeded();

    in("twice", outcome).assertVerdict("rendezvous.basic", "passed");
    assertThat(outcome.reports()).doesNotExist();
    assertThat(outcome.log())
        .contains(Build.PLUGIN + ":verify@second", "This plugin has 7 goals")
        .doesNotContain("verify@first");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-DskipITs", "-Dmaven.test.skip"})
  void failsafesFlagsSkipTheGoal(String flag) {
    Outcome outcome =
        Build.of("reference").with("ranks", 0).argument(flag).verify().assertSucceeded();

    assertThat(outcome.log()).contains("Scenarios are skipped.");
  }
}
