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
import io.github.commskit.internal.report.Conclusion.Outcome;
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

  private void assertGives(Report report, Outcome outcome, String... words) {
    assertThat(Conclusion.of(report).outcome()).isEqualTo(outcome);
    assertThat(Reports.printed(report)).contains(words);
  }

  @Test
  void theSameFailureIsAKnownOne() {
    assertGives(against(LEAK, PASSES), Outcome.PASSED, "1 known-failure", "1 failing as before");
  }

  @Test
  void aNewFailureAndAnotherKindOrPlaceFailTheBuild() {
    assertGives(against(LEAK, failed("a.passes@tcp")), Outcome.FAILED, "1 new:\n    a.passes@tcp");
    assertGives(
        against(failed("a.leaks", FailureKind.CRASH, "accept"), PASSES),
        Outcome.FAILED,
        "1 changed in kind or place",
        "in the baseline: leak-");
    assertGives(
        against(failed("a.leaks", FailureKind.LEAK, "connect"), PASSES),
        Outcome.FAILED,
        "1 changed");
  }

  @Test
  void aListedLeakThatTurnsIntoACrashFailsToo() {
    Map<String, String> both =
        Map.of("comms.baseline", stored.toString(), "comms.knownFailures", "a.*");
    assertGives(
        Reports.of(both, failed("a.leaks", FailureKind.CRASH, "accept"), PASSES),
        Outcome.FAILED,
        "1 changed");
  }

  @Test
  void onlyARunWithoutStackTracesIsComparedByKind() {
    Result placeless = failed("a.leaks", FailureKind.LEAK, Place.withoutCode("socket"));

    assertGives(
        Reports.of(
            Map.of("comms.baseline", stored.toString()), List.of(), false, placeless, PASSES),
        Outcome.PASSED,
        "as before");
    assertGives(against(placeless, PASSES), Outcome.FAILED, "1 changed");
  }

  @Test
  void aChangedFailureIsAcceptedByItsKind() {
    Map<String, String> both =
        Map.of("comms.baseline", stored.toString(), "comms.knownFailures", "a.*=leak");

    assertGives(
        Reports.of(both, failed("a.leaks", FailureKind.LEAK, "connect"), PASSES),
        Outcome.PASSED,
        "1 known-failure");
  }

  @Test
  void aBaselineThatBrokeOffExcusesNothingThatItLacks() {
    JsonReport.write(
        Reports.of(Map.of("comms.baseDirectory", base.toString()), LEAK)
            .brokenBy("the engine died"));

    assertGives(against(LEAK, failed("b.later")), Outcome.FAILED, "1 new:\n    b.later");
  }

  @Test
  void aFixAndAScenarioThatTheBaselineLacksAreOnlyReported() {
    assertGives(
        against(passed("a.leaks"), PASSES, failed("b.added")),
        Outcome.PASSED,
        "1 fixed:\n    a.leaks",
        "1 not in the baseline:\n    b.added (failed)");
  }

  @Test
  void whatIsNoLongerCheckedFailsTheBuildUnlessItWasNotSelected() {
    assertGives(
        against(LEAK, thrown("a.passes@tcp", new Unsupported("gone"))),
        Outcome.INCOMPLETE,
        "1 no longer checked");
    assertGives(against(LEAK), Outcome.INCOMPLETE, "1 no longer checked:\n    a.passes@tcp");
    assertGives(
        Reports.of(Map.of("comms.baseline", stored.toString(), "comms.scenarios", "a.leaks"), LEAK),
        Outcome.PASSED,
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
      assertGives(against(failed("a.leaks")), Outcome.PASSED, "as before");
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
