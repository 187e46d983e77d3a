package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real NCCL. The expectations are measurements of those releases; the kit knows none of them. */
@Order(Build.TAKES_LONG)
class NcclIT {
  private static final List<String> HARMLESS = List.of("wrong-cookie", "junk", "http");
  private static final List<String> EARLY_CLOSES = List.of("close", "reset", "partial");

  private static Build nccl(Build build, String version) {
    return build
        .inContainers()
        .with("stack", "nccl")
        .with("library", Tier.nccl(version))
        .with("timeout", 4);
  }

  private static Build whole(String version) {
    return nccl(Build.withNoPom(), version);
  }

  @ParameterizedTest
  @CsvSource({"2.26.2, failed", "2.27.3, passed"})
  void rootAloneAgainstAPortScan(String version, String verdict) {
    Outcome outcome =
        nccl(Build.withNoPom(), version)
            .with("environment.COMMS_NCCL_SCOPE", "root")
            .with(
                "scenarios",
                "rendezvous.basic,barrier.holds,stray.root.close,stray.root.silent,cleanup.root.close")
            .verify()
            .assertFailed();

    outcome
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("*.root.close", verdict)
        .assertVerdict("stray.root.silent", "failed", "spinning")
        .assertVerdict("barrier.holds", "unsupported", "only the root");
    JsonObject stack = outcome.report().getAsJsonObject("stack");
    assertThat(stack.get("version").getAsString()).isEqualTo(version);
    assertThat(stack.get("note").getAsString()).containsIgnoringCase("only the root");
  }

  @Test
  @Tag("sweep")
  void wholeRanksOf2262() {
    Outcome outcome = wholeRanks("2.26.2");

    EARLY_CLOSES.forEach(behaviour -> diesAndLeaks(outcome, behaviour));
    diesAndLeaks(outcome, "cookie-only");
    outcome
        .assertVerdict("stray.root.wrong-type", "failed", "ended the rendezvous root")
        .assertVerdict("syscall.interrupted", "failed", "accept interrupted in")
        .assertVerdict("allgather.empty", "passed");
  }

  @Test
  void wholeRanksOf2273() {
    Outcome outcome = wholeRanks("2.27.3");

    EARLY_CLOSES.forEach(behaviour -> outcome.assertVerdict("*.root." + behaviour, "passed"));
    diesAndLeaks(outcome, "cookie-only");
    assertThat(outcome.report().getAsJsonArray("findings").asList())
        .filteredOn(finding -> finding.toString().contains("\"stray.root.wrong-type\""))
        .singleElement()
        .asString()
        .containsPattern(
            "a stray ended the rendezvous root, after recv .*bootstrapRoot \\(\\S+\\.cc:\\d+");
    outcome
        .assertVerdict("stray.root.wrong-type", "failed", "ended the rendezvous root")
        .assertVerdict("cleanup.root.silent", "passed")
        .assertVerdict("stray.root.silent", "failed", "bootstrapRoot")
        .assertVerdict("cleanup.root.cookie-only", "failed", "bootstrapRoot")
        .assertVerdict("syscall.interrupted", "passed")
        .assertVerdict("allgather.empty", "passed");
  }

  @Test
  @Tag("sweep")
  void wholeRanksOf2323() {
    Outcome outcome = wholeRanks("2.32.3");

    Stream.concat(EARLY_CLOSES.stream(), Stream.of("wrong-type", "cookie-only"))
        .forEach(behaviour -> outcome.assertVerdict("*.root." + behaviour, "passed"));
    outcome
        .assertVerdict("stray.root.bad-rank", "failed")
        .assertVerdict("syscall.interrupted", "passed")
        .assertVerdict("loss.killed", "passed")
        .assertVerdict("cleanup.root.silent", "passed")
        .assertVerdict("allgather.empty", "failed", "hangs");
  }

  /** Runs what all three versions have in common. A rank out of range is undefined before 2.29. */
  private static Outcome wholeRanks(String version) {
    Outcome outcome =
        whole(version)
            .with(
                "scenarios",
                "rendezvous.basic,allgather.ordered,allgather.empty,barrier.holds,messages.tags,cleanup.cycles,*.root.*,cleanup.root-abandoned,abort.joining,stray.running.silent"
                    + ",syscall.short-io,syscall.interrupted,!*@*,!*.late,!*.paired"
                    + (version.startsWith("2.3") ? ",loss.killed" : ",!*.bad-rank"))
            .verify()
            .assertFailed();

    Stream.of(
            "rendezvous.basic",
            "allgather.ordered",
            "barrier.holds",
            "messages.tags",
            "syscall.short-io",
            "cleanup.cycles",
            "cleanup.root.wrong-type")
        .forEach(id -> outcome.assertVerdict(id, "passed"));
    HARMLESS.forEach(behaviour -> outcome.assertVerdict("*.root." + behaviour, "passed"));
    diesAndLeaks(outcome, "hello-only");
    diesAndLeaks(outcome, "bad-length");
    return outcome
        .assertVerdict("stray.root.silent", "failed", "hangs", "spinning")
        .assertVerdict("stray.running.silent", "failed", "barrier")
        .assertVerdict("abort.joining", "failed", "kept", "LISTEN")
        .assertVerdict("cleanup.root-abandoned", "failed", "rank 0 kept", "LISTEN");
  }

  private static void diesAndLeaks(Outcome outcome, String behaviour) {
    outcome
        .assertVerdict("stray.root." + behaviour, "failed", "ended the rendezvous root")
        .assertVerdict("cleanup.root." + behaviour, "failed", "rank 0 kept 1 socket");
  }

  @ParameterizedTest
  @CsvSource({"2.29.2, failed", "2.32.3, passed"})
  @Tag("sweep")
  void anInvertedSubnetTestAndACrashOfRasShowIn2292(String version, String verdict) {
    whole(version)
        .with("scenarios", "rendezvous.basic,rendezvous.fixed-address,ras.late-stray")
        .verify()
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("rendezvous.fixed-address", verdict)
        .assertVerdict("ras.late-stray", verdict);
  }

  @Test
  void aUseAfterFreeInRasIsOneFindingAtItsFirstUse() {
    JsonObject finding =
        whole("2.27.3")
            .with("parallel", 4)
            .with("scenarios", "ras.late-stray,stray.ras.close,stray.ras.junk,stray.ras.http")
            .verify()
            .onlyFinding();

    assertThat(finding.get("code").getAsString())
        .startsWith("SIGSEGV in rasSockEventLoop (ras/rasnet.cc:655)");
  }

  @ParameterizedTest
  @CsvSource({"2.22.3, failed", "2.29.2, passed"})
  @Tag("sweep")
  void shortCallsPassAndAnInterruptedAcceptFailsBefore2273(String version, String verdict) {
    whole(version)
        .with("scenarios", "syscall.short-io,syscall.interrupted,!*@*")
        .verify()
        .assertVerdict("syscall.short-io", "passed")
        .assertVerdict("syscall.interrupted", verdict);
  }

  @Test
  void aUsersScenariosReachTheErrorPathsOfNccl() throws IOException {
    nccl(Build.withScenariosOf("call-faults"), "2.32.3")
        .with("scenarios", "CallFaultScenario")
        .verify()
        .assertVerdict("*#survivesAHarmlessSignal", "passed")
        .assertVerdict("*#waitsAtAHeldConnect", "passed")
        .assertVerdict(
            "*#keepsNothingWhenBindFails",
            "failed",
            "rank 0 kept 1 socket",
            "bind failed with EADDRINUSE in",
            "ncclGetUniqueId");
  }

  @Test
  @Tag("sweep")
  void theErrorSweepFindsTheSocketOfAFailedBind() {
    whole("2.32.3")
        .with("timeout", 1)
        .with("scenarios", "syscall.error-sweep,!*@*")
        .verify()
        .assertVerdict(
            "*",
            "failed",
            "rank 0 kept 1 socket after a failed bind",
            "after the bind of socket 1 had failed in rank 0",
            "ncclGetUniqueId");
  }

  @Test
  @Tag("sweep")
  void findingsHaveTheSameIdsUnderThreeSeeds() {
    List<Map<String, String>> runs =
        IntStream.rangeClosed(1, 3)
            .mapToObj(
                seed -> {
                  Outcome outcome = whole("2.27.3").with("rdma", "off").with("seed", seed).verify();
                  assertThat(outcome.reports().resolve("index.html").toFile())
                      .size()
                      .isLessThan(2_000_000);
                  return outcome.findingsByScenario();
                })
            .toList();

    assertThat(runs).containsOnly(runs.get(0));
    assertThat(runs.get(0).values()).containsOnlyOnce(runs.get(0).get("network.backlog"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.22.3", "2.26.2", "2.32.3"})
  void referenceRanksAndRealOnesShareAJobInEachWireFamily(String version) {
    Outcome outcome =
        nccl(Build.withScenariosOf("mixed-job"), version)
            .with("scenarios", "MixedJobScenario")
            .with("timeout", 10)
            .verify()
            .assertSucceeded();

    assertThat(outcome.assertVerdict("*", "passed").scenarios()).hasSize(2);
  }

  @Test
  void aLibraryWithNoDebugInformationFallsBackToTheRootAndSaysWhy() throws IOException {
    Tier.require(Tier.COMPILER);
    Build build = whole("2.26.2");
    Path stripped = build.directory().resolve("libnccl.so.2");
    Shell.run("strip", "-o", stripped.toString(), Tier.nccl("2.26.2").toString());

    Outcome outcome =
        build
            .with("library", stripped)
            .with("scenarios", "rendezvous.basic,barrier.holds,comm.allreduce*")
            .verify()
            .assertSucceeded();

    outcome
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("comm.allreduce", "unsupported", "is stripped")
        .assertVerdict("comm.allreduce@ib", "unsupported", "is stripped")
        .assertVerdict("barrier.holds", "unsupported", "only the root");
    assertThat(outcome.log())
        .contains(
            "Only the root is NCCL's code, because",
            "transports do not run",
            "symbol",
            "The comm.* scenarios do not run, because the library " + stripped + " is stripped");
    Files.delete(stripped);
  }
}
