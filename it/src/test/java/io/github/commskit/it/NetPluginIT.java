package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The net-plugin stack, on the fixture plugin. */
@Order(Build.TAKES_LONG)
class NetPluginIT {
  private static final int NEWEST_ABI = 12;

  /** Each hang and each leak costs one timeout. */
  private static final int DEFECT_TIMEOUT_SECONDS = 2;

  private static Build plugin(Path library) {
    return Build.withNoPom().with("stack", "net-plugin").with("library", library);
  }

  @Test
  void theHealthyPluginPasses() {
    Outcome outcome =
        everyScenario(
            NEWEST_ABI, ",!cleanup.accept-failure.*t*,!cleanup.accept-failure.paired,!*-sweep");

    outcome.assertVerdict("transport.partitioned@default", "passed", "the stack has no timer");
    assertThat(outcome.file("transport.bad-handle@default/rank-0.log"))
        .containsPattern("plugin WARN connections.c:\\d+ NET/Fixture: the handle has no tag");
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 10, NEWEST_ABI})
  @Tag("sweep")
  void threeVersionsPassEveryTransportScenario(int abi) {
    everyScenario(abi, "");
  }

  private static Outcome everyScenario(int abi, String exclusions) {
    Outcome outcome =
        plugin(Fixtures.netPlugin(abi))
            .inContainers()
            .with("environment.COMMS_PLUGIN_WIRE", abi == NEWEST_ABI ? "nccl" : "nccl-2.30.7")
            .with("environment.COMMS_PLUGIN_COOKIE", true)
            .with("environment.FIXTURE_HABIT", "starts-only-once")
            .with("scenarios", "*@default,!syscall.*-sweep,!syscall.interrupted" + exclusions)
            .verify()
            .assertSucceeded()

            // The ABI has no call that checks a handle.
            .assertPassedAllBut("cookie.own-handle@default", "cookie.foreign-handle@default");
    assertRanThrough(outcome, abi, "TCP");
    return outcome;
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 7, 8, 9, 10, 11})
  @Tag("sweep")
  void eachOlderVersionMovesData(int abi) {
    Outcome outcome =
        plugin(Fixtures.netPlugin(abi))
            .asProcesses()
            .with(
                "scenarios", "transport.transfer,transport.sizes,transport.grouped,transport.flush")
            .verify()
            .assertSucceeded()
            .assertVerdict("*", "passed");

    assertThat(outcome.scenarios()).hasSize(4);
    assertRanThrough(outcome, abi, "TCP");
  }

  @Test
  @Tag("sweep")
  void aPluginThatLinksLibibverbsRunsInTheGuests() {
    Outcome outcome =
        plugin(Fixtures.netPluginWithVerbs())
            .inGuests()
            .with("scenarios", "transport.transfer,transport.rdma-cut")
            .verify()
            .assertSucceeded()
            .assertVerdict("*", "passed");

    assertThat(outcome.file("transport.transfer@default/rdma-counters.json"))
        .containsPattern("\"rcvd_pkts\": *[1-9]");
    assertRanThrough(outcome, 10, "verbs");
  }

  private static void assertRanThrough(Outcome outcome, int abi, String medium) {
    assertThat(outcome.report().getAsJsonObject("stack").get("version").getAsString())
        .isEqualTo("fixture-v" + abi);
    assertThat(outcome.file("transport.transfer@default/rank-1.log"))
        .containsPattern(
            "plugin INFO connections.c:\\d+ NET/Fixture: ABI v" + abi + " over " + medium);
  }

  @Test
  @Tag("sweep")
  void onRdmaTheSenderMustNoticeACutLink() {
    plugin(Fixtures.netPluginWithVerbs())
        .inGuests()
        .with("environment.FIXTURE_DEFECTS", "never-notices-dead-peer")
        .with("environment.COMMS_PLUGIN_PEER_LOSS", true)
        .with("scenarios", "transport.rdma-cut")
        .verify()
        .assertVerdict("*", "failed", "rank 0 hangs in `write`", "did not notice", "with RoCE cut");
  }

  @Test
  @Tag("sweep")
  void aDeviceThatRetriesForEverIsNotHeldAgainstThePlugin() {
    plugin(Fixtures.netPluginWithVerbs())
        .inGuests()
        .with("environment.FIXTURE_DEFECTS", "never-notices-dead-peer")
        .with("environment.FIXTURE_HABIT", "fixed-retry-count")
        .with("environment.COMMS_PLUGIN_PEER_LOSS", true)
        .with("scenarios", "transport.rdma-cut")
        .verify()
        .assertVerdict("*", "unsupported", "the RDMA device was still retrying");
  }

  @Test
  @Tag("sweep")
  void aConnectThatIsStillRetryingIsNotCountedAndAnUndeclaredLossIsNotPassed() {
    withHabit(
            "retries-for-ever",
            "cleanup.connect-failure,cleanup.killed-at-step,syscall.error-sweep@default,transport.peer-killed,transport.transfer")
        .with("environment.FIXTURE_DEFECTS", "never-notices-dead-peer")
        .with("timeout", 1)
        .verify()
        .assertSucceeded()
        .assertVerdict("cleanup.*", "unsupported", "could not be set up", "still pending")
        .assertVerdict("syscall.*", "unsupported", "still pending")
        .assertVerdict("transport.peer-killed@default", "unsupported", "`peer-loss`");
  }

  @Test
  void theKillSweepWaitsForAConnectorThatIsSlowToBegin() {
    withHabit("first-connect-sleeps", "syscall.kill-sweep@default")
        .verify()
        .assertVerdict("*", "passed");
  }

  @Test
  void retriesAsNcclHasThemAreCutShortSoThatTheConnectFails() {
    withHabit("retries-as-nccl", "cleanup.connect-failure").verify().assertVerdict("*", "passed");
  }

  @Test
  void aCallThatBlocksAndReturnsIsNotedOnAPass() {
    withHabit("connect-sleeps", "transport.transfer")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed", "rank 0: the plugin's connect blocked for", " ms");
  }

  @Test
  void propertiesThatFailFromTheStartAreAFaultOfThePluginAndNoWrongSetting() {
    plugin(Fixtures.netPlugin(NEWEST_ABI))
        .asProcesses()
        .with("environment.FIXTURE_DEFECTS", "device-has-no-properties")
        .with("scenarios", "transport.transfer")
        .verify()
        .assertVerdict(
            "transport.transfer@default", "failed", "the plugin's getProperties returned");
  }

  private static Build withHabit(String habit, String scenarios) {
    return plugin(Fixtures.netPlugin(NEWEST_ABI))
        .asProcesses()
        .with("environment.FIXTURE_HABIT", habit)
        .with("scenarios", scenarios);
  }

  /** With no COMMS_PLUGIN_WIRE, so the strays must find the cookie in the handle. */
  @TestFactory
  Stream<DynamicTest> eachDefectIsCaught() {
    return PlantedDefect.tests(
        PlantedDefect.table("net-plugin"),
        round ->
            plugin(Fixtures.netPlugin(NEWEST_ABI))
                .inContainers()
                // With this, init waits for the first request.
                .with("environment.COMMS_PLUGIN_NEEDS_RDMA", false)
                .with("environment.COMMS_PLUGIN_PEER_LOSS", true)
                .with("timeout", DEFECT_TIMEOUT_SECONDS)
                .with(
                    "environment.FIXTURE_DEFECTS",
                    round.stream().map(PlantedDefect::choice).collect(Collectors.joining(","))));
  }

  @Test
  void everyDefectOfThePluginIsInTheTable() throws IOException {
    List<String> known =
        Pattern.compile("DEFECT\\(\"([^\"]+)\"")
            .matcher(Files.readString(Fixtures.SOURCES.resolve("net-plugin/defects.def")))
            .results()
            .map(match -> match.group(1))
            .toList();

    assertThat(PlantedDefect.table("net-plugin"))
        .extracting(PlantedDefect::name)
        .hasSameElementsAs(known);
  }
}
