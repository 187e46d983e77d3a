package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** How fast an exploration is, and that it can go on for ever. Needs an idle machine. */
@Tag("benchmark")
@Isolated("it measures")
class ExplorationBenchmarkIT {
  private static final int PLANS = 10_000;
  private static final double MOST_GROWTH_MIB = 16;

  private static void awaitPlans(RunningBuild running, int count) {
    Pattern progress = Pattern.compile("(\\d+) plans in ");
    Awaitility.await(count + " plans")
        .pollInterval(Duration.ofSeconds(1))
        .atMost(Duration.ofMinutes(40))
        .failFast(() -> !running.maven().isAlive())
        .until(
            () ->
                progress
                    .matcher(running.output())
                    .results()
                    .anyMatch(line -> Integer.parseInt(line.group(1)) >= count));
  }

  /** The kit's live heap, and what the agent has resident. */
  private static double[] mib(RunningBuild running) {
    String histogram =
        Shell.run(
            Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
            String.valueOf(running.fork().pid()),
            "GC.class_histogram");
    long agentKib =
        ProcessHandle.allProcesses()
            .filter(
                process ->
                    process.info().commandLine().orElse("").contains("agent.jar")
                        && running.started(process))
            .mapToLong(
                process ->
                    Long.parseLong(
                        RunningBuild.read(Path.of("/proc/" + process.pid() + "/status"))
                            .replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")))
            .max()
            .orElseThrow();
    return new double[] {
      Long.parseLong(histogram.replaceAll("(?s).*Total +\\d+ +(\\d+).*", "$1")) / 1048576.0,
      agentKib / 1024.0
    };
  }

  @Test
  void fivePlansASecondWithMemoryThatStaysFlat() throws IOException {
    RunningBuild running =
        ExploredDefect.running("")
            .with("timeout", 10)
            .with("seed", 1)
            .with("budget", "1h")
            .with("stopAfterPlans", PLANS + 1000)
            .start(Build.PLUGIN + ":explore");
    awaitPlans(running, PLANS / 5);
    double[] early = mib(running);
    awaitPlans(running, PLANS);
    double[] late = mib(running);
    Outcome outcome = running.finish().assertSucceeded();

    double rate =
        ExplorationIT.plansRun(outcome)
            / outcome.report().getAsJsonObject("exploration").get("seconds").getAsDouble();
    Figures.note(
        "exploration: %.1f plans a second; from 2,000 to 10,000 plans, the kit's heap went from"
            + " %.0f to %.0f MiB, and the agent from %.0f to %.0f MiB",
        rate, early[0], late[0], early[1], late[1]);
    assertThat(rate).isGreaterThanOrEqualTo(5);
    assertThat(List.of(late[0] - early[0], late[1] - early[1]))
        .allMatch(growth -> growth < MOST_GROWTH_MIB);
  }
}
