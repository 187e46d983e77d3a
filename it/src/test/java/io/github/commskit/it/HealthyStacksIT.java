package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No healthy stack is accused, whatever its language and its shape. */
@Order(Build.TAKES_LONG)
class HealthyStacksIT {
  private static final String[] BEYOND_THE_STAR = {
    "rendezvous.fixed-address", "rendezvous.same-port-again", "cookie.*@default", "*ras.*"
  };

  private static Outcome passes(Build build, String... unsupported) {
    return build.with("strict", true).verify().assertSucceeded().assertPassedAllBut(unsupported);
  }

  @Test
  void theCProgramPassesEverythingWithNoDefectPlanted() {
    passesWith("", "*,policy.*,!*ras.*,!syscall.*-sweep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"c", "python-rank", "reference"})
  @Tag("sweep")
  void eachProgramPassesTheSweepsOfSystemCallsAndThePolicies(String program) {
    Build build =
        program.equals("c")
            ? Build.withNoPom().with("command", Fixtures.command(Fixtures.cRank(), ""))
            : Fixtures.python(program);
    passes(build.inContainers().with("scenarios", "syscall.*,policy.*,!*@*verbs,!*@ofi-*"))
        .assertVerdict("syscall.*", "passed");
  }

  @Test
  void theCProgramPassesWithLateClosesAndNoDeadline() {
    passesWith(
        "--close-late --no-deadline",
        "loss.*,abort.joining,cleanup.root.reset,cleanup.cycles*,cleanup.connect-failure@*");
  }

  @Test
  void theCProgramOutlastsALostRouteInTheBackgroundOnHostsThatSendArp() {
    passesWith("--send-arp --connect-early", "policy.no-route*");
  }

  @Test
  void aLoopThatClosesAllNumbersIsNoSecondClose() {
    passesWith("--close-all", "cleanup.connect-failure@*");
  }

  @Test
  void aStackThatNeverUsesTheLinkIsNotCheckedForALostRoute() {
    Build.withNoPom()
        .inContainers()
        .with("command", "env COMMS_ADDRESS=127.0.0.1 " + Fixtures.command(Fixtures.cRank(), ""))
        .with("timeout", 2)
        .with("scenarios", "policy.no-route*,protocol.idle-leave")
        .verify()
        .assertVerdict("policy.*", "unsupported", "neither rank asked for the other's address");
  }

  @Test
  @Tag("sweep")
  void theCProgramPassesEverythingWithLateCloses() {
    passesWith("--close-late", "*,!*ras.*,!syscall.*-sweep");
  }

  private static void passesWith(String arguments, String scenarios) {
    passes(
        Build.withNoPom()
            .inContainers()
            .with("command", Fixtures.command(Fixtures.cRank(), arguments))
            .with("scenarios", scenarios));
  }

  @Test
  void theCProgramPassesOnLibibverbs() {
    passesOnLibibverbs(
        "1",
        "transport.transfer@verbs,transport.peer-killed@verbs,transport.rdma-cut@verbs,syscall.short-io@verbs");
  }

  @Test
  @Tag("sweep")
  void theCProgramPassesEverythingOnLibibverbs() {
    passesOnLibibverbs("auto", "*@verbs,!syscall.*-sweep");
  }

  private static void passesOnLibibverbs(String parallel, String scenarios) {
    passes(
        Build.withNoPom()
            .inGuests()
            .with("parallel", parallel)
            .with("command", Fixtures.command(Fixtures.cRankWithVerbs(), ""))
            .with("scenarios", scenarios));
  }

  @Test
  @Tag("sweep")
  void aNoisyPythonStarBehindAWrapperScriptPasses() {
    passesInPython(
        "!*.late,!*.paired,!stray.*.*-*,!cleanup.*.*-*,!cleanup.*.*t,!*.http,!*.partial,!allgather.large,!scale.*,!loss.frozen,!network.backlog,!*-at-step*,!cleanup.*.junk*,!process.*",
        BEYOND_THE_STAR);
  }

  @Test
  @Tag("sweep")
  void thePythonStarPassesTheDefaultSuite() {
    passesInPython("", BuiltInScenarios.straysWithAHandshakeAnd(BEYOND_THE_STAR));
  }

  private static void passesInPython(String scenarios, String... unsupported) {
    Tier.require(Tier.PYTHON);
    Outcome outcome =
        passes(
            Fixtures.python("python-rank").inContainers().with("scenarios", scenarios),
            unsupported);
    assertThat(outcome.file("rendezvous.basic/rank-1.log")).contains("launching rank 1");
  }

  @Test
  @Tag("sweep")
  void aFileStoreOnTheJavaSdkPasses() {
    passes(
            Build.of("java-rank")
                .inContainers()
                .with(
                    "scenarios",
                    "protocol.*,rendezvous.*,allgather.ordered,barrier.holds,stray.root.close,cleanup.cycles,syscall.*,process.*,policy.*,!policy.steady-memory"),
            // It has no address, no transport and no socket.
            "rendezvous.fixed-address",
            "rendezvous.same-port-again",
            "*@default",
            "stray.root.close",
            "syscall.error-sweep",
            "syscall.interrupted",
            "syscall.short-io",
            "process.no-descriptors",
            "policy.forked-child",
            "policy.no-route")
        .assertVerdict("stray.root.close", "unsupported", "could not be set up", "no TCP listener");
  }

  @Test
  void aRootMayListenAgainWithinHalfOfTheTimeout() {
    Build.withNoPom()
        .inContainers()
        .with("command", Fixtures.command(Fixtures.cRank(), "--defect rejected-peer-pauses-root"))
        .with("timeout", 10)
        .with("scenarios", "stray.root.junk")
        .verify()
        .assertSucceeded()
        .assertVerdict("stray.root.junk", "passed");
  }
}
