package io.github.commskit.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.report.Report.Outcome;
import io.github.commskit.internal.settings.SettingsReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class ReportTest {
  private static final Result PASSED = Result.passed("a.passes", "A", Duration.ZERO);
  private static final Result FAILED =
      Result.thrown("a.fails", "A", Duration.ZERO, new StackFailure("rank 1 hangs"));
  private static final Result SKIPPED =
      Result.thrown("a.skips", "A", Duration.ZERO, new TestAbortedException("no guest"));
  private static final Result ERROR =
      Result.thrown("a.breaks", "A", Duration.ZERO, new KitException("no agent"));

  private static Report report(Map<String, String> properties, Result... results) {
    Report report =
        new Report(
            SettingsReader.read(properties, Map.of()),
            "process",
            Optional.empty(),
            List.of("a.passes", "a.fails"),
            List.of("b.unselected"),
            List.of(),
            Optional.empty());
    for (Result result : results) {
      report = report.with(result);
    }
    return report;
  }

  @Test
  void skipsFailOnlyAStrictBuild() {
    assertThat(report(Map.of(), PASSED, SKIPPED).conclusion().outcome()).isEqualTo(Outcome.PASSED);
    assertThat(report(Map.of("comms.strict", "true"), PASSED, SKIPPED).conclusion().sentence())
        .contains("comms.strict", "no guest");
  }

  @Test
  void aKnownFailureIsAResultButNeverCoversAnError() {
    Map<String, String> all = Map.of("comms.knownFailures", "*");

    assertThat(report(all, FAILED).conclusion().outcome()).isEqualTo(Outcome.PASSED);
    assertThat(report(all, FAILED, ERROR).conclusion().outcome()).isEqualTo(Outcome.ERROR);
  }

  @Test
  void aGlobIsStaleIfItsScenariosPassedOrDoNotExist() {
    Report report =
        report(Map.of("comms.knownFailures", "a.*,a.passes,a.skips*,b.*,typo"), PASSED, FAILED);

    assertThat(report.staleKnownFailures()).containsExactly("a.passes", "a.skips*", "typo");
  }

  @Test
  void failuresWithOneCauseShareOneBlock() {
    Result[] forty =
        IntStream.range(0, 40)
            .mapToObj(
                rank ->
                    Result.thrown(
                        "id" + rank,
                        "A",
                        Duration.ZERO,
                        new StackFailure("rank " + rank + " hangs")))
            .toArray(Result[]::new);
    List<String> printed = new ArrayList<>();

    new Summary(report(Map.of("comms.seed", "7"), forty), (level, text) -> printed.add(text))
        .print();

    assertThat(printed)
        .filteredOn(text -> text.contains("FAILED"))
        .singleElement()
        .asString()
        .contains(
            "replay:   mvn comms:verify -Dcomms.scenarios=id0 -Dcomms.seed=7", "likewise: 39 more");
  }

  private static Report failing(
      Map<String, String> properties, List<String> unselected, String... ids) {
    return new Report(
        SettingsReader.read(properties, Map.of("NCCL_SOCKET_MAGIC", "a b", "SECRET", "x")),
        "process",
        Optional.empty(),
        List.of(ids),
        unselected,
        Stream.of(ids)
            .map(id -> Result.thrown(id, "A", Duration.ZERO, new StackFailure("hangs")))
            .toList(),
        Optional.empty());
  }

  @Test
  void aFamilyIsAdoptedAsAGlobOnlyIfAllOfItFailed() {
    Report report =
        failing(Map.of(), List.of("a.x@u", "b.w"), "a.x@t", "a.y@t", "a.z@t", "b.x", "b.y", "b.z");

    assertThat(new Adoption(report).text()).endsWith(" '-Dcomms.knownFailures=a.*@t,b.x,b.y,b.z'");
  }

  @Test
  void aGlobWhoseFailuresMayNotHaveRunIsKept() {
    Map<String, String> listed = Map.of("comms.knownFailures", "a.*");
    Map<String, String> sharded = Map.of("comms.knownFailures", "a.*", "comms.shard", "1/2");

    assertThat(new Adoption(failing(listed, List.of("a.other"), "b.x").with(PASSED)).text())
        .contains("=a.*,b.x");
    assertThat(failing(sharded, List.of("a.other"), "b.x").with(PASSED).staleKnownFailures())
        .isEmpty();
  }

  @Test
  void aReplayHasTheStacksVariablesAndSelectsOneIdAlone() {
    Report report = failing(Map.of("comms.seed", "7"), List.of("a.x@t"), "a.x");

    assertThat(report.replay(report.results().get(0)))
        .isEqualTo(
            "NCCL_SOCKET_MAGIC='a b' mvn comms:verify '-Dcomms.scenarios=a.x,!a.x@*'"
                + " -Dcomms.seed=7");
  }

  @Test
  void aLargeJobShowsTheRankThatFailed() {
    Trace trace =
        Trace.parse(
            IntStream.range(0, 64)
                .mapToObj(rank -> "0.1 rank " + rank + " * started\n")
                .collect(Collectors.joining()));

    assertThat(trace.ranksToShow("rank 40 hangs")).hasSize(16).contains(0, 40);
  }

  @Test
  void aKnownIdDoesNotCoverItsNamesakesOnTransports() {
    Report report =
        failing(Map.of("comms.knownFailures", "a.x,b.y"), List.of("a.x", "a.x@t", "b.y@t"));
    for (String id : List.of("a.x", "a.x@t", "b.y@t")) {
      report = report.with(Result.thrown(id, "A", Duration.ZERO, new StackFailure("hangs")));
    }

    assertThat(report.results())
        .extracting(Result::verdict)
        .containsExactly(Verdict.KNOWN_FAILURE, Verdict.FAILED, Verdict.KNOWN_FAILURE);
  }
}
