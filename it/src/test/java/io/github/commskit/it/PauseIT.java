package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failure during which the kit was paused is in doubt, and a run alone confirms it. */
class PauseIT {
  /** With a {@code comms.timeout} of 2 s, its joins have a timeout of 5 s. */
  private static final String SCENARIO = "rendezvous.any-order";

  /** Its first order is 0, 3, 2, 1, in which the planted defect makes the joins time out. */
  private static final int SEED = 460573;

  @ParameterizedTest
  @ValueSource(strings = {"fork", "agents"})
  void whileJoinsTimeOut(String paused) {
    RunningBuild running =
        Build.withNoPom()
            .asProcesses()
            .with(
                "command",
                Fixtures.command(Fixtures.cRank(), "--defect root-assumes-arrival-order"))
            .with("scenarios", SCENARIO)
            .with("seed", SEED)
            .with("timeout", 2)
            .start(Build.PLUGIN + ":verify");
    running.awaitOutput("Running 1 scenario");
    Awaitility.await("the last join")
        .until(() -> RunningBuild.read(running.transcript(SCENARIO)).contains("1 > 2 join"));
    ProcessHandle fork = running.fork();
    String pids =
        (paused.equals("fork") ? Stream.of(fork) : fork.children())
            .map(process -> String.valueOf(process.pid()))
            .collect(Collectors.joining(" "));
    Shell.run("sh", "-c", "kill -STOP $0; sleep $1; kill -CONT $0", pids, "3");
    Outcome outcome =
        running.finish().assertFailed().assertVerdict(SCENARIO, "failed", "timed out");
    assertThat(outcome.log()).contains("will run again alone");
    assertThat(outcome.file(SCENARIO + "/alone/transcript.log")).contains("timed out");
  }
}
