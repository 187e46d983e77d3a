package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Large jobs. Needs an idle machine. */
@Tag("benchmark")
@Isolated("it measures")
class ScaleBenchmarkIT {
  private static final Pattern CROWD = Pattern.compile("simulated ranks, for (\\d+) ms");

  private static Build crowd(int size) {
    return Build.of("crowds").inContainers().with("scenarios", "crowd.of-" + size);
  }

  private static double medianMillis(Outcome outcome) {
    String transcript =
        outcome.assertSucceeded().file(outcome.scenarios().get(0).id() + "/transcript.log");
    return Figures.median(
        CROWD.matcher(transcript).results().mapToDouble(time -> Double.parseDouble(time.group(1))));
  }

  @Test
  void theKitsTimeAndMemoryGrowAboutLinearly() throws IOException {
    List<Double> times = new ArrayList<>();
    List<Double> memories = new ArrayList<>();
    for (int size : List.of(400, 1300, 4000)) {
      RunningBuild build = crowd(size).start("comms:verify");
      PeakMemory memory = PeakMemory.watch(build);
      Outcome outcome = build.finish();
      times.add(outcome.scenarios().get(0).seconds());
      memories.add(memory.mib("ForkMain") + memory.mib("agent.jar"));
      Figures.note(
          "%d simulated ranks: a rendezvous %.0f ms, the scenario of 7 %.1f s; peak of the fork"
              + " %.0f MiB, of the agent %.0f MiB",
          size,
          medianMillis(outcome),
          outcome.scenarios().get(0).seconds(),
          memory.mib("ForkMain"),
          memory.mib("agent.jar"));
    }
    assertThat(times.get(2) / times.get(0)).isLessThan(12);
    assertThat(memories.get(2) / memories.get(0)).isLessThan(12);
  }

  @Test
  void fortyCRanksTakeAtMostTenTimesAsLongAsFour() throws IOException {
    // This fills the caches, which would lengthen the run with 4 ranks.
    cRanks(4).with("scenarios", "rendezvous.basic").verify().assertSucceeded();
    Outcome four = cRanks(4).verify().assertSucceeded();
    Outcome forty = cRanks(40).verify().assertSucceeded();
    double few = Figures.seconds(four.took());
    double many = Figures.seconds(forty.took());

    Figures.note("The C rank's default suite: 4 ranks %.0f s, 40 ranks %.0f s", few, many);
    assertThat(forty.verdicts()).isEqualTo(four.verdicts());
    assertThat(many / few).isLessThanOrEqualTo(10);
  }

  private static Build cRanks(int ranks) {
    return Build.withNoPom()
        .throughMaven()
        .inContainers()
        .with("command", Fixtures.command(Fixtures.cRank(), ""))
        .with("ranks", ranks);
  }

  @ParameterizedTest
  @CsvSource({"container, 64", "process, 128"})
  void manyRanksPassThePlainScenarios(String runtime, int ranks) throws IOException {
    RunningBuild build =
        Build.of("reference")
            .with("runtime", runtime)
            .with("ranks", ranks)
            .with(
                "scenarios",
                "rendezvous.basic,rendezvous.any-order,rendezvous.sizes,allgather.*,!allgather.large,barrier.holds,messages.tags,cleanup.cycles,!cleanup.cycles@*,transport.ring@socket")
            .start("comms:verify");
    double peak = PeakMemory.watch(build).mib("rank.jar");
    Outcome outcome = build.finish().assertSucceeded().assertVerdict("*", "passed");
    Figures.note(
        "%d %s ranks: %d plain scenarios in %.0f s; the largest rank's peak %.0f MiB",
        ranks, runtime, outcome.scenarios().size(), Figures.seconds(outcome.took()), peak);
    assertThat(peak).isLessThan(80);
  }
}
