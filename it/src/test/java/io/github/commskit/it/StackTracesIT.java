package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A failure leads to the line at fault. */
class StackTracesIT {
  @BeforeAll
  static void needsElfutils() {
    Tier.require(Tier.ELFUTILS);
  }

  private static String assertFoundAt(Outcome outcome, String kind, String function, String code) {
    int line = OneRank.lineOf(code);
    outcome
        .assertFailed()
        .assertVerdict(OneRank.SCENARIO, "failed", function + " (", "rank.c:" + line);
    JsonObject finding = outcome.onlyFinding();
    assertThat(finding.get("kind").getAsString()).isEqualTo(kind);
    assertThat(finding.get("file").getAsString()).isEqualTo("rank.c");
    assertThat(finding.get("line").getAsInt()).isEqualTo(line);
    assertThat(outcome.file("annotations.txt")).contains("file=rank.c", "line=" + line);
    assertThat(outcome.file(OneRank.SCENARIO + "/stacks.txt")).contains(function);
    return finding.get("id").getAsString();
  }

  private static String assertCrashFound(Build build) {
    return assertFoundAt(build.verify(), "crash", "write_to_null", "*nowhere = 1");
  }

  @Test
  void aCrashIsOneFindingHoweverItIsLinkedAndWhereverItRuns() {
    String finding = assertCrashFound(OneRank.running("./rank null"));
    assertThat(assertCrashFound(OneRank.running("./rank null", "-static").asProcesses()))
        .isEqualTo(finding);
    assertThat(assertCrashFound(OneRank.running("./rank null", "-Wl,--build-id=none")))
        .isEqualTo(finding);
  }

  @Test
  void aHangNamesWhereTheRankWaits() {
    Outcome outcome = OneRank.running("./rank hang").with("timeout", 2).verify();
    assertFoundAt(outcome, "hang", "wait_for_ever", "pause()");
  }

  @Test
  void aLeakNamesWhereTheSocketWasAccepted() {
    Build.withNoPom()
        .inContainers()
        .with("command", Fixtures.command(Fixtures.cRank(), "--defect root-keeps-rejected-socket"))
        .with("scenarios", "cleanup.root.junk,cleanup.root.http")
        .with("timeout", 2)
        .verify()
        .assertFailed()
        .assertVerdict("*", "failed", "accepted in", "acceptor.c:")
        .onlyFinding();
  }

  @Test
  @Tag("sweep")
  void aCrashAHangAndALeakInAGuestHaveTheirFrames() {
    String defects =
        "--defect close-crashes-after-second-accept:cleanup.second-accept@verbs --defect"
            + " wrong-cookie-spins:stray.transport.junk@verbs --defect"
            + " connect-keeps-socket:cleanup.connect-failure@verbs";
    Build.withNoPom()
        .inGuests()
        .with("command", Fixtures.command(Fixtures.cRankWithVerbs(), defects))
        .with(
            "scenarios",
            "cleanup.second-accept@verbs,stray.transport.junk@verbs,cleanup.connect-failure@verbs")
        .with("timeout", 2)
        .with("parallel", 1)
        .verify()
        .assertFailed()
        .assertVerdict("cleanup.second-accept@*", "failed", "SIGABRT", "listener_close (c/link.c:")
        .assertVerdict("stray.*", "failed", "hangs", "acceptor_reject (c/acceptor.c:")
        .assertVerdict(
            "cleanup.connect-failure@*", "failed", "opened in", "tcp_start_connect (c/tcp.c:");
  }

  @Test
  void aHeldRankCanBeOpenedInGdb() throws IOException {
    Tier.require(Tier.GDB);
    Build build = OneRank.running("./rank hang").with("timeout", 2).with("hold", true);
    RunningBuild running = build.start(Build.PLUGIN + ":verify");
    try {
      running.awaitOutput("To go on");
      String command =
          running
              .output()
              .lines()
              .filter(line -> line.contains("rank 0, "))
              .findFirst()
              .orElseThrow();
      String attach = command.substring(command.indexOf(": ") + 2).replace(" -it ", " -i ");
      assertThat(Shell.run("sh", "-c", attach + " -batch -ex bt </dev/null"))
          .contains("wait_for_ever");
    } finally {
      Files.deleteIfExists(
          build.directory().resolve("target/comms-reports/" + OneRank.SCENARIO + "/hold"));
    }
    running.finish().assertFailed().assertVerdict(OneRank.SCENARIO, "failed", "hangs");
  }
}
