package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** RDMA's error paths, and real RDMA tools as plain programs. */
@Order(Build.TAKES_LONG)
class VerbsIT {
  private static Build onCm(String defects) {
    return Build.withNoPom()
        .inGuests()
        .with("command", Fixtures.command(Fixtures.onRdmaCm("rank"), defects))
        .with("timeout", 1)
        .with("parallel", 1);
  }

  private static Build plain(String program) {
    Tier.require(Tier.RDMA_TOOLS);
    return Build.withNoPom()
        .inGuests()
        .with("ranks", 2)
        .with("program", program)
        .with("timeout", 2)
        .with("parallel", 1);
  }

  private static Build stream(String defects) {
    return plain(Fixtures.command(Fixtures.onRdmaCm("stream"), "{SERVER} " + defects));
  }

  private static Build withPlan(Build build, String text) throws IOException {
    Files.writeString(build.directory().resolve("case.plan"), text);
    return build.with("plans", "case.plan").with("scenarios", "plan.*");
  }

  @Test
  void aLeakOnAnErrorPathIsOneFindingWithTheLinesOfItsObjects() throws IOException {
    Outcome outcome =
        withPlan(
                onCm("failed-connect-leaks"),
                "1 listen as l\n0 fail rdma_connect\n0 connect l as out\n0 expect error\n")
            .verify();
    outcome.assertVerdict(
        "plan.case@cm",
        "failed",
        "1 queue pair",
        "1 RDMA CM id",
        "made in make_queues (cm/link.c:",
        "made in make_id (",
        "rdma_connect failed with ENOMEM in link_connect (");
    assertThat(outcome.onlyFinding().get("kind").getAsString()).isEqualTo("leak");
    assertThat(outcome.scenarios().get(0).message()).doesNotContain("mapping");
  }

  @Test
  void aPlanGetsRdmaHostsOnRequest() throws IOException {
    Outcome outcome =
        withPlan(
                Build.withNoPom()
                    .inGuests()
                    .with("command", Fixtures.command(Fixtures.cRank(), "")),
                "rdma\nranks 2\n0 root as a\nall join\n")
            .verify()
            .assertVerdict("plan.case", "passed");
    assertThat(outcome.file("plan.case/rdma-counters.json")).contains("sent_pkts");
  }

  @Test
  @Tag("sweep")
  void aScenarioGetsRdmaHostsOnRequest() {
    Tier.require(Tier.RDMA_TOOLS);
    Build.withScenariosOf("rdma-hosts")
        .inGuests()
        .with("scenarios", "RpingScenario*")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }

  @Test
  @Tag("sweep")
  void aSenderThatIgnoresFailedCompletionsDoesNotPass() {
    stream("failed-completion-is-ignored")
        .with("survivors", "fail")
        .with("scenarios", "program.peer-killed")
        .verify()
        .assertVerdict("*", "failed", "rank 1 exited with 0 although rank 0 was killed");
  }

  @Test
  @Tag("sweep")
  void aHealthyProgramPasses() {
    stream("")
        .with(
            "scenarios",
            "program.runs,program.peer-killed,program.frozen,program.partitioned,program.rdma-cut,program.stray.reset,program.stray.silent")
        .verify()
        .assertVerdict("*", "passed");
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> aStrayAndACutFindTheirDefects() {
    return PlantedDefect.tests(
        PlantedDefect.table("cm-program"),
        round -> stream(choices(round)).with("survivors", "fail"));
  }

  private static String choices(List<PlantedDefect> round) {
    return round.stream().map(PlantedDefect::choice).collect(Collectors.joining(" "));
  }

  @Test
  @Tag("sweep")
  void aHealthyStackPassesOnRdmaCm() {
    onCm("")
        .with(
            "scenarios",
            "verbs.*,stray.transport.junk,stray.transport.reset,stray.transport.silent")
        .verify()
        .assertVerdict("*", "passed");
  }

  @Test
  @Tag("sweep")
  void theSweepFindsTheLeakOfEachKindOfCall() {
    Map<String, String> calls =
        Map.of(
            "pd",
            "ibv_alloc_pd",
            "cq",
            "ibv_create_cq",
            "registration",
            "ibv_reg_mr",
            "qp",
            "ibv_create_qp",
            "listen",
            "rdma_listen",
            "resolve",
            "rdma_resolve_route",
            "connect",
            "rdma_connect",
            "accept",
            "rdma_accept");
    Outcome outcome =
        onCm(calls.keySet().stream()
                .map(kind -> "failed-" + kind + "-leaks")
                .collect(Collectors.joining(" ")))
            .with("scenarios", "verbs.error-sweep")
            .verify();
    calls
        .values()
        .forEach(
            call -> outcome.assertVerdict("*", "failed", "after a failed " + call, "made in "));
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> aRealLimitAndAMissingReceiveFindTheirDefects() {
    return PlantedDefect.tests(PlantedDefect.table("cm"), round -> onCm(choices(round)));
  }

  @Test
  @Tag("sweep")
  void rpingAndPerftestGetAVerdictOnAKilledPeer() {
    // rping reports success after it has lost its peer.
    plain("rping -c -a {SERVER} -C 100")
        .with("server", "rping -s -C 100")
        .with("survivors", "fail")
        .with("scenarios", "program.runs,program.peer-killed")
        .verify()
        .assertVerdict("program.runs", "passed")
        .assertVerdict("program.peer-killed", "failed", "exited with 0 although");
    plain("ib_write_bw -R -F -s 1024 -n 300 {SERVER}")
        .with("scenarios", "program.runs,program.peer-killed")
        .verify()
        .assertVerdict("program.runs", "passed")
        .assertVerdict("program.peer-killed", "failed");
  }
}
