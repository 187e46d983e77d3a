package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.commskit.Job;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A build's dealings with the container engine that it shares, or loses. */
@Order(Build.TAKES_LONG)
class EngineIT {
  private static final String SCRIPT = Places.MODULE.resolveSibling(".ci/engine").toString();
  private static final String DOOMED = "comms-it-doomed";

  @Test
  @Tag("sweep")
  void twoBuildsAtOnceWithOneSeedDoNotDisturbEachOther() {
    Supplier<Build> build =
        () ->
            Build.withNoPom()
                .inContainers()
                .with("command", Fixtures.command(Fixtures.cRank(), ""))
                .with("seed", 1)
                .with(
                    "scenarios",
                    "rendezvous.*,loss.partitioned,network.ipv6,network.extra-interface");
    RunningBuild first = build.get().start(Build.PLUGIN + ":verify");
    first.awaitOutput("PASSED");
    // It starts, with its sweep for abandoned containers, while the first is in mid-run.
    RunningBuild second = build.get().start(Build.PLUGIN + ":verify");
    second.awaitOutput("Running");
    assertThat(first.maven().isAlive()).isTrue();
    first.finish().assertSucceeded().assertVerdict("*", "passed");
    second.finish().assertSucceeded().assertVerdict("*", "passed");
  }

  @Test
  void aRunRemovesItsClosedConnectionsFromTheConntrackTable() throws IOException {
    assumeTrue(
        Files.exists(Path.of("/proc/sys/net/bridge")), "no bridge's traffic is tracked here");
    long connects =
        Long.parseLong(Shell.run("cat", "/proc/sys/net/netfilter/nf_conntrack_max").strip()) / 7;

    Outcome outcome =
        Build.withNoPom()
            .inContainers()
            .with("ranks", 2)
            .with(
                "program",
                "python3 " + Fixtures.SOURCES.resolve("program/connects.py") + " " + connects)
            .with("mounts", Fixtures.SOURCES)
            .with("timeout", 120)
            .with("scenarios", "program.runs")
            .verify()
            .assertVerdict("program.runs", "passed");

    assertThat(outcome.file("runtime/conntrack.log")).containsPattern("Removed \\d{4,} closed");
    assertThat(outcome.log()).doesNotContain("conntrack table");
  }

  @Test
  void openConnectionsAndThoseOfOthersStayInTheConntrackTable(@TempDir Path directory)
      throws IOException {
    Tier.require(Tier.OWN_ENGINE);
    Path agent = directory.resolve("agent.jar");
    try (InputStream jar = Job.class.getResourceAsStream("/META-INF/comms/agent.jar")) {
      Files.copy(jar, agent);
    }
    String script =
        """
        import socket, subprocess, sys
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        subprocess.run(["nft", "add table ip t; add chain ip t c {type filter hook output priority 0;}; add rule ip t c ct state new accept"], check=True)
        listener = socket.create_server(("", 5000))
        def connect(source, target):
            end = socket.create_connection((f"127.0.0.{target}", 5000), source_address=(f"127.0.0.{source}", 0))
            return end, listener.accept()[0]
        for pair in (2, 3), (3, 2), (2, 3), (2, 9), (9, 3):
            for end in connect(*pair):
                end.close()
        still_open = connect(2, 3)
        for _ in range(2):
            subprocess.run(["java", "-jar", sys.argv[1], "conntrack", "127.0.0.2,127.0.0.3"], check=True)
        print("Left:", open("/proc/sys/net/netfilter/nf_conntrack_count").read())
        """;

    assertThat(Shell.run("unshare", "-n", "python3", "-c", script, agent.toString()))
        .containsSubsequence("Removed 3 closed", "Removed 0 closed", "Left: 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stop", "kill", "freeze"})
  @Tag("sweep")
  void anEngineThatDiesOrFreezesInMidRunIsAnError(String death) {
    Tier.require(Tier.OWN_ENGINE);
    Shell.run(SCRIPT, "start", DOOMED);
    try {
      RunningBuild running =
          Build.of("reference")
              .with("runtime", "container")
              .variable("DOCKER_HOST", "unix:///run/" + DOOMED + "/d.sock")
              .with(
                  "scenarios",
                  death.equals("freeze")
                      ? "rendezvous.basic,abort.joining"
                      : "rendezvous.basic,loss.killed,loss.missing")
              .with("parallel", 1)
              .start("comms:verify");
      running.awaitOutput("PASSED rendezvous.basic");
      Instant died = Instant.now();
      Shell.run(SCRIPT, death, DOOMED);
      if (death.equals("freeze")) {
        // The reports come before the clean-up, which cannot end before the engine runs again.
        Awaitility.await("the build's end")
            .atMost(Duration.ofSeconds(90))
            .until(() -> !running.maven().isAlive());
        assertThat(running.directory().resolve("target/comms-reports/index.html")).exists();
        Shell.run(SCRIPT, "thaw", DOOMED);
        died = Instant.now();
      }
      Outcome outcome = running.finish().assertFailed("the container engine");
      assertThat(outcome.assertVerdict("rendezvous.basic", "passed").scenarios())
          .extracting(Outcome.Scenario::verdict)
          .doesNotContain("failed");
      assertThat(outcome.report().get("error").getAsString()).contains("the container engine");
      assertThat(outcome.log()).doesNotContain("Exception in thread");
      assertThat(Duration.between(died, Instant.now())).isLessThan(Duration.ofMinutes(1));
    } finally {
      Shell.run(SCRIPT, "thaw", DOOMED);
      // An engine that was killed clears away its containers' remains when it next starts.
      Shell.run(SCRIPT, "start", DOOMED);
      Shell.run(SCRIPT, "stop", DOOMED);
    }
  }

  @Test
  void oneScenariosFaultsStraysAndResetDoNotTouchAnothersRanks() {
    Outcome outcome =
        sideBySide()
            .with("scenarios", "NeighbourScenario,SerialScenario")
            .with(
                "command",
                Fixtures.command(Fixtures.cRank(), "--defect silent-peer-blocks-listener"))
            .verify()
            .assertSucceeded();

    assertThat(outcome.assertVerdict("*", "passed").scenarios())
        .extracting(Outcome.Scenario::id)
        .as("the catalogue's order")
        .containsExactly(
            "NeighbourScenario#first",
            "NeighbourScenario#second",
            "NeighbourScenario#third",
            "SerialScenario#first",
            "SerialScenario#second");
    assertThat(outcome.log())
        .containsSubsequence("PASSED NeighbourScenario#second", "PASSED NeighbourScenario#first")
        .containsSubsequence("1 of 5)\n", "2 of 5)\n", "3 of 5)\n", "4 of 5)\n", "5 of 5)\n");
  }

  @Test
  void anArpFaultCountsOnlyTheRequestsOfItsJobsStack() {
    assertThat(passedOnTheCProgram(sideBySide(), "ArpScenario,arp.*").scenarios()).hasSize(6);
  }

  @Test
  void anArpFaultLeavesNothingToTheNextScenario() {
    assertThat(passedOnTheCProgram(sideBySide().onItsOwnRuntime(), "ArpCacheScenario").scenarios())
        .hasSize(2);
  }

  private static Build sideBySide() {
    return Build.withScenariosOf("side-by-side").inContainers().with("parallel", 2);
  }

  private static Outcome passedOnTheCProgram(Build build, String scenarios) {
    return build
        .with("command", Fixtures.command(Fixtures.cRank(), ""))
        .with("scenarios", scenarios)
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }
}
