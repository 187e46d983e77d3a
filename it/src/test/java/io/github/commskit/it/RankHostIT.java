package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What a rank gets from its host, and that the kit's own trouble is never the stack's failure. */
class RankHostIT {
  @Test
  void filesOfOneScenarioAreGoneInTheNext() {
    OneRank.running("./rank lock-files")
        .onItsOwnRuntime()
        .with("scenarios", "protocol.quit,protocol.idle-leave,protocol.unknown-key")
        .with("parallel", 1)
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }

  @Test
  void aSlowStartHasItsOwnTimeout() {
    Build build = OneRank.running("./rank slow-start").with("timeout", 2);
    build.verify().assertSucceeded().assertVerdict(OneRank.SCENARIO, "passed");
    build.with("startTimeout", 2).verify().assertFailed("comms.startTimeout");
  }

  @Test
  void aRankThatOutgrowsItsMemoryIsNamedAsSuch() {
    OneRank.running("./rank memory")
        .with("memoryLimit", "128m")
        .verify()
        .assertFailed()
        .assertVerdict(OneRank.SCENARIO, "failed", "comms.memoryLimit");
  }

  @Test
  void aSecretThatTheStackPrintsIsInNoReport() {
    String secret = "s3cr3t-value";
    Outcome outcome =
        OneRank.running("./rank secret")
            .throughMaven()
            .with("environment.MY_TOKEN", secret)
            .verify();
    outcome.assertFailed().assertVerdict(OneRank.SCENARIO, "failed", "no: <secret>");
    assertThat(outcome.log()).doesNotContain(secret);
    assertThat(Shell.succeeds("grep", "-rq", secret, outcome.reports().toString())).isFalse();
  }

  @Test
  void aFrozenKitDoesNotBlameTheStack() throws InterruptedException {
    RunningBuild running =
        Build.withNoPom()
            .inContainers()
            .with("command", Fixtures.command(Fixtures.cRank(), ""))
            .with("scenarios", "rendezvous.basic,allgather.ordered,barrier.*,stray.root.*")
            .with("timeout", 4)
            .start(Build.PLUGIN + ":verify");
    running.awaitOutput("PASSED");
    String fork = String.valueOf(running.fork().pid());
    Shell.run("kill", "-STOP", fork);
    try {
      Thread.sleep(Duration.ofSeconds(9).toMillis());
      assertThat(running.output()).doesNotContain("Scenarios: ");
    } finally {
      Shell.run("kill", "-CONT", fork);
    }
    // A timer of the stack's may have run out meanwhile, and a run in doubt is never a pass.
    assertThat(running.finish().assertVerdict("stray.*.late", "passed").scenarios())
        .filteredOn(scenario -> !scenario.verdict().equals("passed"))
        .allMatch(
            scenario ->
                scenario.verdict().equals("error")
                    && scenario.message().contains("the kit were stopped"));
  }
}
