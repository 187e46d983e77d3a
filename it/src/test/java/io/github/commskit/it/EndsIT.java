package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However a rank, a program or a scenario ends, nothing that went wrong is lost. */
class EndsIT {
  private static Build program(String script) {
    return Build.withNoPom()
        .inContainers()
        .with("ranks", 2)
        .with("timeout", 3)
        .with("program", "sh -c '" + script + "'")
        .with("scenarios", "program.runs");
  }

  private static String findingOf(Outcome outcome) {
    return outcome.assertFailed().onlyFinding().get("id").getAsString();
  }

  @ParameterizedTest
  @CsvSource({
    "hang-at-exit, hang, did not exit on `quit`, wait_for_ever",
    "status-at-exit, exit, exited with status 1 after `quit`, exit_with_1",
    "give-up, exit, exited with status 1 in `join`, join",
    "worker-frees, crash, a process of rank 0 crashed with SIGABRT, free_twice",
    "worker, crash, a process of rank 0 crashed with SIGSEGV, write_to_null"
  })
  void aRankThatEndsBadlyFailsWithItsLine(
      String fault, String kind, String words, String function) {
    Tier.require(Tier.ELFUTILS);
    Outcome outcome = OneRank.running("./rank " + fault).with("timeout", 1).verify();

    assertThat(findingOf(outcome.assertVerdict(OneRank.SCENARIO, "failed", words)))
        .startsWith(kind + "-");
    assertThat(outcome.onlyFinding().get("code").getAsString())
        .contains(function + " (", "rank.c:");
  }

  @Test
  void aKnownExitIsNeitherACrashNorAnExitForAnotherCause() {
    Outcome first = program("echo short read; exit 1").verify();
    assertThat(first.log()).contains("-Dcomms.knownFailures=program.runs=exit");

    program("kill -SEGV $$").with("knownFailures", "program.runs=exit").verify().assertFailed();
    assertThat(findingOf(program("echo no memory; exit 1").verify()))
        .isNotEqualTo(findingOf(first));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"assert ready|assert size", "ctypes.string_at(0)|os.kill(os.getpid(), 11)"})
  void twoBugsOfAScriptAreTwoFindings(String one, String other) throws IOException {
    Tier.require(Tier.PYTHON, Tier.ELFUTILS);
    List<String> findings = new ArrayList<>();
    for (String line : List.of(one, other)) {
      Build build = program("").with("ranks", 1).with("program", "/usr/bin/python3 bug.py");
      Files.writeString(
          build.directory().resolve("bug.py"),
          "import ctypes, os\nready = size = 0\n" + line + "\n");
      findings.add(findingOf(build.verify()));
    }

    assertThat(findings).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sh -c \"kill -SEGV \\$\\$\"; true",
        "setsid sh -c \"sleep 1; kill -SEGV \\$\\$\" <&- >&- 2>&- &"
      })
  void aMemoryFaultInAnyProcessOfAProgramFailsIt(String script) {
    program(script).verify().assertFailed().assertVerdict("program.runs", "failed", "SIGSEGV");
  }

  @Test
  void aProgramThatIsKnownToFailHasNotBeenChecked() {
    program("exit 1")
        .with("scenarios", "*")
        .with("knownFailures", "program.runs")
        .verify()
        .assertFailed("checked nothing")
        .assertVerdict("program.runs", "known-failure");
  }

  @Test
  void aProgramThatMeetsNoPeerFailsAStrictBuildAndIsNotTriedOnIpv6() {
    Outcome outcome =
        program("true")
            .with("scenarios", "program.*,!*.stray.*")
            .with("strict", true)
            .verify()
            .assertFailed("no fault took effect");

    assertThat(outcome.log()).contains("No fault took effect");
    assertThat(outcome.verdicts())
        .containsKey("program.slow-link")
        .doesNotContainKey("program.ipv6");
  }

  @Test
  void aStrictBuildOnProcessesObjectsToEverySkipAndToAGlobThatMatchesNothing() {
    Build build =
        Build.withNoPom()
            .asProcesses()
            .with("command", Fixtures.command(Fixtures.cRank(), ""))
            .with("strict", true);

    build
        .with("scenarios", "rendezvous.basic,network.silent-resolver")
        .verify()
        .assertFailed("had to be skipped");
    build
        .with("scenarios", "rendezvous.basic,barier.holds")
        .verify()
        .assertFailed("the nearest id is barrier.holds");
  }

  @Test
  void aRunThatNamesNoStackEndsOnSayingSo() {
    Outcome outcome =
        Build.withNoPom()
            .asProcesses()
            .with("scenarios", "protocol.quit")
            .verify()
            .assertSucceeded();

    assertThat(outcome.log().substring(outcome.log().indexOf("Report: ")))
        .contains("only the kit's own stack ran");
    assertThat(outcome.report().get("ended").getAsBoolean()).isTrue();
  }

  @Test
  void whatAScenarioLeavesOpenOrBreaksLaterIsStillReported() throws IOException {
    Build build =
        Build.withScenariosOf()
            .inContainers()
            .with("timeout", 1)
            .with("scenarios", "LooseScenario");
    Shell.run("cp", OneRank.running("").directory() + "/rank", build.directory().toString());
    Files.writeString(
        build.directory().resolve("src/test/java/LooseScenario.java"),
        """
        import io.github.commskit.*;
        import java.util.List;
        import org.junit.jupiter.api.Test;

        @CommsScenario(ranks = 1)
        class LooseScenario {
          private static List<Call> join(Job job, String fault) {
            job.rank(0).process().useCommand(List.of("./rank", fault));
            return job.ranks().beginJoin(job.rank(0).root());
          }

          @Test void healthy(Job job) { join(job, "none"); }
          @Test void hangs(Job job) { join(job, "hang"); }
          @Test void crashes(Job job) { join(job, "null"); }
          @Test void refuses(Job job) { join(job, "shm"); }

          @Test void crashesAndThenBreaks(Job job) {
            job.step("at first", () -> job.awaitAll(join(job, "null")));
            job.rank(7);
          }
        }
        """);

    Outcome outcome =
        build
            .with("command", "./rank")
            .verify()
            .assertFailed("1 scenario ended with an error", "4 scenarios failed")
            .assertVerdict("*#healthy", "passed")
            .assertVerdict("*#hangs", "failed", "did not answer `join`")
            .assertVerdict("*#crashes", "failed", "SIGSEGV")
            .assertVerdict("*#refuses", "failed", "/dev/shm has")
            .assertVerdict("*#crashesAndThenBreaks", "failed", "SIGSEGV", "has no rank 7");
    assertThat(outcome.findingsByScenario().get("LooseScenario#crashesAndThenBreaks"))
        .startsWith("crash-");
  }
}
