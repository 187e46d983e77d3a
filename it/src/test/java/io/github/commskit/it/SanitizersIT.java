package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sanitizers, Valgrind and coverage work in a rank's container, and their reports are verdicts. */
class SanitizersIT {
  private static Outcome assertReported(Build build, String tool, String atFault) {
    Outcome outcome = build.verify().assertFailed();
    outcome.assertVerdict(OneRank.SCENARIO, "failed", tool, "rank.c:" + OneRank.lineOf(atFault));
    assertThat(outcome.onlyFinding().get("kind").getAsString()).isEqualTo("sanitizer");
    return outcome;
  }

  @Test
  void aHealthyStackPassesUnderAddressAndUndefinedBehaviorSanitizer() {
    Outcome outcome =
        OneRank.running("./rank", "-fsanitize=address,undefined").verify().assertSucceeded();
    assertThat(outcome.assertVerdict(OneRank.SCENARIO, "passed").scenarios().get(0).message())
        .isEmpty();
  }

  @Test
  void leakSanitizerNamesTheLineOfAHeapLeak() {
    assertReported(
        OneRank.running("./rank heap-leak", "-fsanitize=address"), "LeakSanitizer", "malloc(4096)");
  }

  @Test
  void valgrindNamesTheLineOfAHeapLeak() {
    Tier.require(Tier.VALGRIND);
    assertReported(
        OneRank.running("valgrind -q --leak-check=full ./rank heap-leak"),
        "Valgrind",
        "malloc(4096)");
  }

  @Test
  void aCrashAtExitShowsThroughAScriptThatHidesTheStatus() {
    Tier.require(Tier.ELFUTILS);
    OneRank.running("sh -c './rank abort-at-exit | cat'")
        .verify()
        .assertVerdict(OneRank.SCENARIO, "failed", "crashed with SIGABRT at its exit");
  }

  @Test
  void addressSanitizerNamesTheLineOfAnOverflow() {
    assertReported(
            OneRank.running("./rank heap", "-fsanitize=address"), "AddressSanitizer", "bytes[8")
        .assertVerdict(OneRank.SCENARIO, "failed", "heap-buffer-overflow");
  }

  @Test
  void undefinedBehaviorFailsARankThatGoesOn() {
    assertReported(
        OneRank.running("./rank int", "-fsanitize=undefined"),
        "UndefinedBehaviorSanitizer",
        "most + 1");
  }

  @Test
  void valgrindFailsARankThatGoesOn() {
    Tier.require(Tier.VALGRIND);
    assertReported(OneRank.running("valgrind -q ./rank heap"), "Valgrind", "bytes[8");
  }

  @Test
  void coverageDataIsKeptWithTheEvidence() throws IOException {
    Outcome outcome = OneRank.running("./rank", "--coverage").verify().assertSucceeded();
    try (Stream<Path> files = Files.walk(outcome.reports().resolve(OneRank.SCENARIO + "/rank-0"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".gcda")))
          .singleElement()
          .satisfies(file -> assertThat(file).isNotEmptyFile());
    }
  }
}
