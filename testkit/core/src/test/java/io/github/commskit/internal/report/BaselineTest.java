package io.github.commskit.internal.report;

import static io.github.commskit.internal.report.Reports.failed;
import static io.github.commskit.internal.report.Reports.passed;
import static io.github.commskit.internal.report.Reports.thrown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.FailureKind;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.gate.Conclusion.Status;
import io.github.commskit.internal.gate.Result;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BaselineTest {
  private static final Result LEAK = failed("a.leaks", FailureKind.LEAK, "accept");
  private static final Result PASSES = passed("a.passes@tcp");

  @TempDir Path base;
  private Path stored;

  @BeforeEach
  void storeABaseline() {
    JsonReport.write(Reports.of(Map.of("comms.baseDirectory", base.toString()), LEAK, PASSES));
    stored = base.resolve("target/comms-reports/comms-report.json");
  }

  private Report against(Result... results) {
    return Reports.of(Map.of("comms.baseline", stored.toString()), results);
  }

  private void assertGives(Report report, Status outcome, String... words) {
    assertThat(report.conclusion().status()).isEqualTo(outcome);
    assertThat(Reports.printed(report)).contains(words);
  }

  @Test
  void theSameFailureIsAKnownOne() {
    assertGives(against(LEAK, PASSES), Status.PASSED, "1 known-failure", "1 failing as before");
  }

  @Test
  void aNewFailureAndAnotherKindOrPlaceFailTheBuild() {
    assertGives(against(LEAK, failed("a.passes@tcp")), Status.FAILED, "1 new:\n    a.passes@tcp");
    assertGives(
        against(failed("a.leaks", FailureKind.CRASH, "accept"), PASSES),
        Status.FAILED,
        "1 changed in kind or place",
        "in the baseline: leak-");
    assertGives(
        against(failed("a.leaks", FailureKind.LEAK, "connect"), PASSES),
        Status.FAILED,
        "1 changed");
  }

  @Test
  void aListedLeakThatTurnsIntoACrashFailsToo() {
    Map<String, String> both =
        Map.of("comms.baseline", stored.toString(), "comms.knownFailures", "a.*");
    assertGives(
        Reports.of(both, failed("a.leaks", FailureKind.CRASH, "accept"), PASSES),
        Status.FAILED,
        "1 changed");
  }

  @Test
  void onlyARunWithoutStackTracesIsComparedByKind() {
    Result placeless = failed("a.leaks", FailureKind.LEAK, Place.withoutCode("socket"));

    assertGives(
        Reports.of(
            Map.of("comms.baseline", stored.toString()), List.of(), false, placeless, PASSES),
        Status.PASSED,
        "as before");
    assertGives(against(placeless, PASSES), Status.FAILED, "1 changed");
  }

  @Test
  void aChangedFailureIsAcceptedByItsKind() {
    Map<String, String> both =
        Map.of("comms.baseline", stored.toString(), "comms.knownFailures", "a.*=leak");

    assertGives(
        Reports.of(both, failed("a.leaks", FailureKind.LEAK, "connect"), PASSES),
        Status.PASSED,
        "1 known-failure");
  }

  @Test
  void aBaselineThatBrokeOffExcusesNothingThatItLacks() {
    JsonReport.write(
        Reports.of(Map.of("comms.baseDirectory", base.toString()), LEAK)
            .brokenBy("the engine died"));

    assertGives(against(LEAK, failed("b.later")), Status.FAILED, "1 new:\n    b.later");
  }

  @Test
  void aFixAndAPassThatTheBaselineLacksAreOnlyReportedAndAFailureThatItLacksIsNew() {
    assertGives(
        against(passed("a.leaks"), PASSES, passed("b.added")),
        Status.PASSED,
        "1 fixed:\n    a.leaks",
        "1 not in the baseline:\n    b.added");
    assertGives(against(LEAK, PASSES, failed("b.added")), Status.FAILED, "1 new:\n    b.added");
  }

  @Test
  void aReportOfAnotherStackOrSizeIsRefusedByName() throws IOException {
    assertThatThrownBy(
            () -> Reports.of(Map.of("comms.baseline", stored.toString(), "comms.ranks", "3")))
        .hasMessageContainingAll(stored.toString(), "4 ranks", "3 ranks");
    Files.writeString(
        stored, Files.readString(stored).replaceFirst("\\{", "{\"stack\": {\"name\": \"other\"},"));
    assertThatThrownBy(this::against).hasMessageContainingAll("is of other", "this run is of own");
  }

  @Test
  void reportsThatDisagreeAreRefusedByName() {
    JsonReport.write(Reports.of(Map.of("comms.baseDirectory", base + "/same"), LEAK));
    Map<String, String> all = Map.of("comms.baseline", base.toString());
    assertGives(Reports.of(all, LEAK, PASSES), Status.PASSED, "as before");

    JsonReport.write(Reports.of(Map.of("comms.baseDirectory", base + "/other"), passed("a.leaks")));
    assertThatThrownBy(() -> Reports.of(all))
        .hasMessageContainingAll("/other/", "/same/", "disagree on a.leaks");
  }

  @Test
  void theReleasesIdOfAnExitAcceptsThatExitAndNoCrash() throws IOException {
    Files.writeString(
        stored,
        "{\"formatVersion\": 1, \"stackTraces\": true, \"scenarios\": [{\"id\": \"a\", \"verdict\":"
            + " \"failed\", \"finding\": \"crash-56f83bde\"}]}");
    Result exit =
        failed(
            "a", FailureKind.EXIT, new Place("exited with status 1", "", List.of(), "short read"));

    assertGives(against(exit), Status.PASSED, "as before");
    assertGives(
        Reports.of(Map.of("comms.knownFailures", "a=crash-56f83bde"), exit),
        Status.PASSED,
        "1 known-failure");
    assertGives(against(failed("a", FailureKind.CRASH, "main")), Status.FAILED, "1 changed");

    Files.writeString(
        stored,
        Files.readString(stored)
            .replace("true", "false")
            .replace("\"verdict", "\"message\": \"rank 0 exited with status 1\", \"verdict"));
    assertGives(against(failed("a", FailureKind.EXIT, "main")), Status.PASSED, "as before");
    assertGives(against(failed("a", FailureKind.CRASH, "main")), Status.FAILED, "1 changed");
  }

  @Test
  void whatIsNoLongerCheckedFailsTheBuildUnlessItWasNotSelected() {
    assertGives(
        against(LEAK, thrown("a.passes@tcp", new Unsupported("gone"))),
        Status.INCOMPLETE,
        "1 no longer checked");
    assertGives(against(LEAK), Status.INCOMPLETE, "1 no longer checked:\n    a.passes@tcp");
    assertGives(
        Reports.of(Map.of("comms.baseline", stored.toString(), "comms.scenarios", "a.leaks"), LEAK),
        Status.PASSED,
        "as before");
  }

  @Test
  void aReportWithNoFindingsIsMatchedByIdInAnyEncoding() throws IOException {
    String old =
        "{\"formatVersion\": 1,\r\n"
            + "\"scenarios\": [{\"id\": \"a.leaks\", \"verdict\": \"known-failure\"}]}";
    for (byte[] bytes :
        List.of(
            old.getBytes(StandardCharsets.UTF_16),
            ("\ufeff" + old).getBytes(StandardCharsets.UTF_8))) {
      Files.write(stored, bytes);
      assertGives(against(failed("a.leaks")), Status.PASSED, "as before");
      assertGives(
          against(failed("a.leaks", FailureKind.CRASH, "accept")), Status.FAILED, "1 changed");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|is not a whole comms-report.json",
        "<html>|is not a whole",
        "{\"formatVersion\": 1, \"scenarios\": [{\"id\"|is not a whole",
        "{\"scenarios\": []}|`formatVersion` is missing",
        "{\"formatVersion\": 2}|a later release",
        "{\"formatVersion\": 1, \"scenarios\": []}|has no verdicts",
        "{\"formatVersion\": 1, \"scenarios\": [{\"id\": \"a\", \"verdict\": \"fine\"}]}|is not a"
            + " whole"
      })
  void aFileThatIsNoReportIsOneClearError(String text, String words) throws IOException {
    Files.writeString(stored, text);
    assertThatThrownBy(this::against)
        .isInstanceOf(KitException.class)
        .hasMessageContainingAll("comms.baseline: " + stored, words);
  }
}
