package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The comm.* scenarios, and those about joining and leaving, on a stack with no allGather. */
class CommunicatorsIT {
  /** What RCCL lacks where no kernel runs. */
  private static final String NO_KERNEL = "--without allreduce,peer-data";

  private static final String JOINS_ONLY =
      "--without communicators,barrier,split,shrink,async-error,allreduce,peer-data,nonblocking";

  private static Build running(String arguments) {
    return Build.withNoPom()
        .inContainers()
        .with("command", Fixtures.command(Fixtures.cRank(), arguments));
  }

  private static Build planted(List<PlantedDefect> round) {
    return running(
            round.stream()
                .map(defect -> "--defect " + defect.choice())
                .collect(Collectors.joining(" ", "--communicators ", "")))
        .with("timeout", 2);
  }

  @TestFactory
  Stream<DynamicTest> eachScenarioFindsItsDefect() {
    return PlantedDefect.tests(
        PlantedDefect.table("communicators"), CommunicatorsIT::planted, Map.of());
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> eachScenarioFindsItsSlyDefects() {
    return PlantedDefect.tests(
        PlantedDefect.table("communicators-sweep"), CommunicatorsIT::planted, Map.of());
  }

  @Test
  void theHealthyProgramPasses() {
    Outcome outcome =
        running("--communicators")
            .with(
                "scenarios",
                "comm.*,!comm.stray.*e*,!*@*,!*ras.*,policy.destroy-order,policy.shrink-after-error,rendezvous.*,stray.*.junk,barrier.holds,abort.*,loss.missing,syscall.short-io,network.slow-link")
            .verify()
            .assertSucceeded()
            .assertPassedAllBut("rendezvous.fixed-address", "rendezvous.same-port-again")
            .assertVerdict("comm.allocation-sweep", "passed", "the sweep reached 5 calls");

    assertThat(outcome.log()).doesNotContainIgnoringCase("only the root");
  }

  @Test
  void aProgramWithNoKernelIsCheckedAsFarAsItGoes() {
    running(NO_KERNEL)
        .with(
            "scenarios",
            "comm.allreduce,comm.send-recv,comm.split,comm.peer-killed,comm.abort-co*,comm.stray.http,stray.running.http")
        .verify()
        .assertSucceeded()
        .assertPassedAllBut("comm.allreduce", "comm.send-recv")
        .assertVerdict("comm.stray.http", "passed", "the first send was only queued");
  }

  @Test
  void aProgramThatOnlyJoinsHearsNothingOfCommunicators() {
    Outcome outcome =
        running(JOINS_ONLY)
            .with(
                "scenarios",
                "comm.*,rendezvous.basic,rendezvous.size-mismatch,stray.root.http,abort.joining,barrier.holds,allgather.ordered")
            .verify()
            .assertSucceeded()
            .assertPassedAllBut("barrier.holds", "allgather.ordered")
            .assertVerdict("barrier.holds", "unsupported", "does not declare `barrier`");

    assertThat(outcome.verdicts().keySet()).noneMatch(id -> id.startsWith("comm."));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--communicators",
        "--communicators --close-late",
        NO_KERNEL,
        "--without allreduce,peer-data,barrier",
        "--without allreduce,peer-data,barrier,split,shrink,nonblocking",
        JOINS_ONLY
      })
  @Tag("sweep")
  void noShapeOfTheHealthyProgramIsAccused(String arguments) {
    running(arguments)
        .with("scenarios", "*,policy.*,!*@*,!*ras.*,!*-sweep,!policy.steady-memory")
        .verify()
        .assertSucceeded()
        .assertVerdict("stray.*", "passed")
        .assertVerdict("cleanup.*", "passed")
        .assertVerdict("loss.missing", "passed")
        .assertVerdict("syscall.*", "passed");
  }

  @Test
  @Tag("sweep")
  void theReferenceStackPassesTheSweepAndThePolicies() {
    Build.reference()
        .inContainers()
        .with("scenarios", "comm.allocation-sweep,policy.destroy-order,policy.shrink-after-error")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }
}
