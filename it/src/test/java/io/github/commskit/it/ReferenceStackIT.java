package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(Build.TAKES_LONG)
class ReferenceStackIT {
  private static final String MOST_STRAYS =
      "!comm.stray.*e*,!comm.stray.*l*,!stray.joining.*t*,!stray.running.*t*,!cleanup.root.*t*,!cleanup.accept-failure.*t*";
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
          "abort.*",
          "comm.*",
          "network.*");

  @Test
  void passesInContainers() {
    passesInContainers(
        ",!*.late,!*.paired,!*-sweep,!*-at-step*,!network.backlog,!*.partial,!*.wrong-cookie,!*.http,!scale.*,"
            + MOST_STRAYS);
  }

  @Test
  @Tag("sweep")
  void passesWithEveryStrayInEveryPhase() {
    passesInContainers("").assertVerdict("cleanup.descriptor-sweep", "passed");
  }

  private static Outcome passesInContainers(String exclusions) {
    Outcome outcome =
        Build.reference()
            .inContainers()
            .with("scenarios", "*,!*@*verbs,!*@ofi-tcp,!*ras.*,!syscall.*-sweep" + exclusions)
            .with("strict", true)
            .verify()
            .assertSucceeded();

    assertThat(outcome.assertVerdict("*", "passed").scenarios())
        .noneMatch(scenario -> scenario.id().startsWith("policy."));
    FAMILIES.forEach(outcome::scenarios);
    assertThat(outcome.report().get("runtime").getAsString()).isEqualTo("container");
    assertThat(outcome.report().get("ranks").getAsInt()).isEqualTo(4);
    return outcome;
  }

  @Test
  void passesAsProcessesAndSkipsWhatNeedsContainers() {
    Outcome outcome =
        Build.reference()
            .asProcesses()
            .with(
                "scenarios",
                "protocol.quit,rendezvous.basic,rendezvous.two-jobs,allgather.ordered,stray.*.junk,cleanup.cycles,cookie.override,transport.transfer,*.partitioned,loss.killed,network.backlog,syscall.short-io,!*@ofi-*,!*ras.*")
            .verify()
            .assertSucceeded();

    Stream.of(
            "rendezvous.*",
            "stray.root.junk",
            "stray.joining.junk",
            "cleanup.cycles",
            "cookie.*@socket",
            "loss.killed",
            "syscall.short-io")
        .forEach(glob -> outcome.assertVerdict(glob, "passed"));
    outcome
        .assertVerdict("*@verbs", "skipped")
        .assertVerdict("network.*", "skipped", "-Dcomms.runtime=container")
        .assertVerdict("*.partitioned*socket", "skipped")
        .assertVerdict("loss.partitioned", "skipped");
  }

  @Test
  void takesProcessesWhereNoEngineAnswersAndSaysSo() {

    Outcome outcome =
        Build.reference()
            .variable("DOCKER_HOST", "unix:///nonexistent/engine.sock")
            .with("scenarios", "rendezvous.basic")
            .verify()
            .assertSucceeded();

    assertThat(outcome.log()).contains("Runtime: process, because no container engine answers");
  }

  @Test
  void passesOnLibfabricOverTcp() {
    passesOnLibfabric(
        "transport.transfer@ofi-tcp,transport.peer-killed@ofi-tcp,stray.transport.silent@ofi-tcp");
  }

  @Test
  @Tag("sweep")
  void passesAllThatItDeclaresOnLibfabric() {
    passesOnLibfabric(
            "*@ofi-tcp,!*-sweep", BuiltInScenarios.straysWithAHandshakeAnd("cookie.*", "syscall.*"))
        .assertVerdict("cleanup.killed-at-step*", "passed");
  }

  private static Outcome passesOnLibfabric(String scenarios, String... unsupported) {
    Tier.require(Tier.LIBFABRIC);
    Outcome outcome =
        Build.reference()
            .inContainers()
            .with("scenarios", scenarios)
            .with("strict", true)
            .verify()
            .assertSucceeded();

    return outcome.assertPassedAllBut(unsupported);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mscclpp", "rccl", "nccl-2.22.3", "nccl-2.26.2"})
  @Tag("sweep")
  void passesInOtherWireProfiles(String wire) {
    Build.reference()
        .inContainers()
        .with("environment.COMMS_WIRE", wire)
        .with("scenarios", "!*@*,!*ras.*")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }
}
