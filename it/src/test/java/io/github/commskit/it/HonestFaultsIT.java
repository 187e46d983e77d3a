package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A fault is one that the stack could meet, and a pass says what it has shown. */
class HonestFaultsIT {
  private static Outcome echo(String arguments) {
    Tier.require(Tier.COMPILER);
    Build build = Build.withNoPom();
    String source = Fixtures.SOURCES.resolve("program/echo.c").toString();
    Shell.run("cc", "-g", "-o", build.directory().resolve("echo").toString(), source);
    return build
        .asProcesses()
        .with("program", "./echo" + arguments)
        .with("ranks", 2)
        .with("timeout", 3)
        .with("scenarios", "program.runs,program.short-io,program.interrupted")
        .verify();
  }

  @Test
  void aProgramMeetsEintrAndShortBlockingWritesOnlyIfItHasAHandler() {
    echo("")
        .assertSucceeded()
        .assertVerdict("program.short-io", "passed")
        .assertVerdict("program.interrupted", "unsupported", "signal handler");
    echo(" with-a-handler")
        .assertVerdict("program.short-io", "failed")
        .assertVerdict("program.interrupted", "failed", "interrupted in");
  }

  private static Outcome transport(String option, String scenario) {
    return Build.withNoPom()
        .asProcesses()
        .with("command", Fixtures.command(Fixtures.cRank(), option))
        .with("timeout", 3)
        .with("scenarios", scenario)
        .verify();
  }

  @Test
  void aHealthyHandshakeThatBlocksIsKilledAtItsCallsAndPasses() {
    String scenario = "cleanup.killed-at-step@socket";
    Outcome outcome = transport("--block", scenario).assertVerdict(scenario, "passed");

    assertThat(outcome.file(scenario + "/transcript.log"))
        .contains(
            "the connector was killed at its send of socket 1",
            "the acceptor was killed at its recv of accepted socket 1",
            "killed at a system call");
  }

  @Test
  void aPassSaysSoIfEveryWriteToADeadPeerWasOk() {
    String scenario = "transport.peer-killed@socket";
    String words = "writes to its killed peer with ok";

    transport("--lose-writes", scenario).assertVerdict(scenario, "passed", words);
    Outcome honest = transport("", scenario).assertVerdict(scenario, "passed");
    assertThat(honest.scenarios(scenario).get(0).message()).doesNotContain(words);
  }
}
