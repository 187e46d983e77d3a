package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The action's main step, with the variables that GitHub's runner would give it. */
class ActionIT {
  private final Build build = Build.withNoPom();
  private final Path summary = build.directory().resolve("summary");

  private Outcome step(String shard, String arguments) throws IOException {
    Files.writeString(summary, "");
    return build
        .variable("GITHUB_ACTION_PATH", Places.MODULE.getParent().toString())
        .variable("GITHUB_STEP_SUMMARY", summary.toString())
        .variable("GITHUB_OUTPUT", build.directory().resolve("output").toString())
        .variable("RUNNER_TEMP", Places.fresh("runner").toString())
        .variable("RDMA", "off")
        .variable("STRICT", "true")
        .variable("SHARD", shard)
        .variable("ARGUMENTS", arguments)
        .paste("\"$GITHUB_ACTION_PATH/action/verify.sh\"");
  }

  private static List<String> commands(Outcome outcome) {
    return outcome.log().lines().filter(line -> line.strip().startsWith("::")).toList();
  }

  @Test
  void shardsSplitTheSelectionAndAFailureReachesGitHub() throws IOException {
    String arguments =
        """
        -Dcomms.runtime=process -Dcomms.scenarios='rendezvous.basic, barrier.holds, messages.tags'
        -Dcomms.command="'%s' --defect barrier-returns-at-once"
        """
            .formatted(Fixtures.cRank());

    Outcome first = step("1/2", arguments).assertSucceeded();
    assertThat(first.scenarios())
        .extracting(Outcome.Scenario::id)
        .containsExactly("rendezvous.basic", "messages.tags");
    assertThat(commands(first)).isEmpty();
    assertThat(summary).content().contains("2 passed, 0 failed");

    Files.writeString(first.reports().resolve("notes"), "not for publication");
    Outcome second = step("2/2", arguments).assertFailed("barrier.holds");
    List<String> outputs = Files.readAllLines(build.directory().resolve("output"));
    Path uploaded =
        Path.of(
            outputs.stream()
                .filter(line -> line.startsWith("reports="))
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .replace("reports=", ""),
            "target/comms-reports");
    assertThat(uploaded.resolve("barrier.holds/transcript.log")).isNotEmptyFile();
    assertThat(uploaded.resolve("hello/transcript@socket.log")).isNotEmptyFile();
    assertThat(uploaded.resolve("notes")).doesNotExist();
    assertThat(second.scenarios())
        .extracting(Outcome.Scenario::id)
        .containsExactly("barrier.holds");
    assertThat(commands(second))
        .hasSize(2)
        .anyMatch(command -> command.contains("1 finding"))
        .last()
        .asString()
        .startsWith("::error title=barrier.holds::rank");
    assertThat(summary).content().contains("FAILED barrier.holds", "replay:");

    Files.copy(
        second.reports().resolve("comms-report.json"), build.directory().resolve("base.json"));
    build.variable("BASELINE", "base.json");
    step("2/2", arguments).assertSucceeded().assertVerdict("barrier.holds", "known-failure");

    Outcome broken = step("1/1", "-DskipITs");
    assertThat(broken.status()).isNotZero();
    assertThat(commands(broken)).as("the earlier step's annotations").isEmpty();
    assertThat(summary).content().contains("wrote no report").doesNotContain("FAILED");
  }

  @Test
  void aNightlyJobExplores() throws IOException {
    build.variable("EXPLORE", "2");

    step(
            "1/1",
            "-Dcomms.runtime=process -Dcomms.command=\"'%s'\" -Dcomms.scenarios=explore.bootstrap"
                .formatted(Fixtures.cRank()))
        .assertSucceeded();

    assertThat(summary).content().containsPattern("Explored \\d+ plans? in");
  }

  @Test
  void aRunnerWhoseDefaultJavaIsOldGetsItsJdk17() throws IOException {
    String script = Places.MODULE.resolveSibling("action/java-home.sh").toString();
    for (String version : List.of("11.0.2", "25")) {
      Files.writeString(build.directory().resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");

      assertThat(
              Shell.run("env", "JAVA_HOME=" + build.directory(), "JAVA_HOME_17_X64=/jdk17", script)
                  .strip())
          .isEqualTo(version.equals("25") ? build.directory().toString() : "/jdk17");
    }
  }
}
