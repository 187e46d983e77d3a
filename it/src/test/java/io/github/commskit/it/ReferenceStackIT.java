package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceStackIT {
  private static final List<String> FAMILIES =
      List.of(
          "protocol.*",
          "rendezvous.*",
          "allgather.*",
          "barrier.*",
          "messages.*",
          "stray.root.*",
          "stray.joining.*",
          "stray.running.*",
          "stray.transport.*@socket",
          "cleanup.cycles",
          "cleanup.root*",
          "cleanup.*@socket",
          "cookie.*@socket",
          "cookie.bootstrap-unaffected",
          "transport.transfer@socket",
          "loss.killed",
          "abort.*");

  @Test
  void passesInContainers() {
    Outcome outcome =
        Build.of("reference")
            .inContainers()
            .with("scenarios", "*,!*@*verbs,!*@ofi-tcp,!*ras.*,!syscall.*-sweep")
            .with("strict", true)
            .verify()
            .assertSucceeded();

    assertThat(outcome.assertVerdict("*", "passed").scenarios())
        .noneMatch(scenario -> scenario.id().startsWith("policy."));
    Stream.concat(FAMILIES.stream(), Stream.of("network.*", "cleanup.descriptor-sweep"))
        .forEach(outcome::scenarios);
    assertThat(outcome.report().get("runtime").getAsString()).isEqualTo("container");
    assertThat(outcome.report().get("ranks").getAsInt()).isEqualTo(4);
  }

  @Test
  void passesAsProcessesAndSkipsWhatNeedsContainers() {
    Outcome outcome =
        Build.of("reference")
            .asProcesses()
            .with(
                "scenarios",
                "!*@ofi-*,!*ras.*,!stray.joining.*-*,!stray.running.*-*,!cleanup.root.*-*,!cleanup.accept-failure.*-*,!*.late,!*.paired,!allgather.large")
            .verify()
            .assertSucceeded();

    for (String family : FAMILIES) {
      outcome.assertVerdict(family, "passed");
    }
    outcome
        .assertVerdict("*@verbs", "skipped")
        .assertVerdict("network.*", "skipped", "-Dcomms.runtime=container")
        .assertVerdict("*.partitioned*socket", "skipped")
        .assertVerdict("loss.partitioned", "skipped");
  }

  @Test
  void takesProcessesWhereNoEngineAnswersAndSaysSo() {

    Outcome outcome =
        Build.of("reference")
            .variable("DOCKER_HOST", "unix:///nonexistent/engine.sock")
            .with("scenarios", "rendezvous.basic")
            .verify()
            .assertSucceeded();

    assertThat(outcome.log()).contains("Runtime: process, because no container engine answers");
  }

  /** Twenty late strays take long on a stack that polls, so the sweeps have those. */
  @ParameterizedTest
  @ValueSource(strings = {"late", "paired"})
  @Tag("sweep")
  void passesLateStraysOnLibfabric(String behaviour) {
    Tier.require(Tier.LIBFABRIC);
    Build.of("reference")
        .inContainers()
        .with("scenarios", "cleanup.accept-failure." + behaviour + "@ofi-tcp")
        .verify()
        .assertVerdict("*", "passed");
  }

  @Test
  void passesOnLibfabricOverTcp() {
    Tier.require(Tier.LIBFABRIC);
    Outcome outcome =
        Build.of("reference")
            .inContainers()
            .with(
                "scenarios",
                "*@ofi-tcp,!*-sweep,!cleanup.accept-failure.late,!cleanup.accept-failure.paired")
            .with("strict", true)
            .verify()
            .assertSucceeded();

    outcome
        .assertPassedAllThatItDeclares()
        .assertVerdict("transport.*", "passed")
        .assertVerdict("cleanup.killed-at-step*", "passed")
        .assertVerdict("*.silent@*", "passed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mscclpp", "rccl", "nccl-2.22.3", "nccl-2.26.2"})
  @Tag("sweep")
  void passesInOtherWireProfiles(String wire) {
    Build.of("reference")
        .inContainers()
        .with("environment.COMMS_WIRE", wire)
        .with("scenarios", "!*@*,!*ras.*")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }
}
