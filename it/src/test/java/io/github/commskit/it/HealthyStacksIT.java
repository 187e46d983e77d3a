package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No healthy stack is accused, whatever its language and its shape. */
class HealthyStacksIT {
  private static Outcome passes(Build build) {
    return build.with("strict", true).verify().assertSucceeded().assertPassedAllThatItDeclares();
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
                .with("scenarios", scenarios))
        .assertVerdict("*", "passed");
  }

  @Test
  void theCProgramPassesOnLibibverbs() {
    passesOnLibibverbs(
        "transport.transfer@verbs,transport.peer-killed@verbs,transport.rdma-cut@verbs,syscall.short-io@verbs");
  }

  @Test
  @Tag("sweep")
  void theCProgramPassesEverythingOnLibibverbs() {
    passesOnLibibverbs("*@verbs,!syscall.*-sweep");
  }

  private static void passesOnLibibverbs(String scenarios) {
    passes(
            Build.withNoPom()
                .inGuests()
                .with("command", Fixtures.command(Fixtures.cRankWithVerbs(), ""))
                .with("scenarios", scenarios))
        .assertVerdict("*", "passed");
  }

  @Test
  void aNoisyPythonStarBehindAWrapperScriptPasses() {
    passesInPython(
        "!*.late,!*.paired,!stray.*.*-*,!cleanup.*.*-*,!cleanup.*.*t,!*.http,!*.partial,!allgather.large,!scale.*");
  }

  @Test
  @Tag("sweep")
  void thePythonStarPassesTheDefaultSuite() {
    passesInPython("");
  }

  private static void passesInPython(String scenarios) {
    Tier.require(Tier.PYTHON);
    Outcome outcome =
        passes(Fixtures.python("python-rank").inContainers().with("scenarios", scenarios));
    Stream.of(
            "rendezvous.any-order",
            "allgather.ordered",
            "barrier.holds",
            "*.root.silent",
            "stray.joining.junk",
            "cleanup.cycles",
            "loss.*")
        .forEach(glob -> outcome.assertVerdict(glob, "passed"));
    assertThat(outcome.file("rendezvous.basic/rank-1.log")).contains("launching rank 1");
  }

  @Test
  void aFileStoreOnTheJavaSdkPasses() {
    aFileStorePasses(",!syscall.*-sweep");
  }

  @Test
  @Tag("sweep")
  void aFileStorePassesTheSweepsOfSystemCallsToo() {
    aFileStorePasses("");
  }

  private static void aFileStorePasses(String exclusions) {
    passes(
            Build.of("java-rank")
                .inContainers()
                .with(
                    "scenarios",
                    "protocol.*,rendezvous.*,allgather.ordered,barrier.holds,stray.root.close,cleanup.cycles,syscall.*,process.*,policy.*,!policy.steady-memory"
                        + exclusions))
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("allgather.ordered", "passed")
        .assertVerdict("barrier.holds", "passed")
        .assertVerdict("stray.root.close", "unsupported", "could not be set up", "no TCP listener");
  }
}
