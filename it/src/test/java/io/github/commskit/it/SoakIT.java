package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default suite under 20 seeds, or -Dit.seeds, with every core kept busy. Nothing is rerun. */
@Tag("soak")
class SoakIT {
  private final List<Process> hogs = new ArrayList<>();

  @BeforeEach
  void keepEveryCoreBusy() throws IOException {
    for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
      hogs.add(
          new ProcessBuilder("nice", "-n19", "sh", "-c", "while kill -0 $PPID; do :; done")
              .start());
    }
  }

  @AfterEach
  void freeTheCores() {
    hogs.forEach(Process::destroyForcibly);
  }

  /** Two builds for each core compete for it; the hogs take what they leave. */
  private static List<Outcome> underEachSeed(Supplier<Build> build) {
    List<Integer> seeds =
        IntStream.rangeClosed(1, Integer.getInteger("it.seeds", 20)).boxed().toList();
    ExecutorService builders =
        Executors.newFixedThreadPool(2 * Runtime.getRuntime().availableProcessors());
    try {
      List<CompletableFuture<Outcome>> outcomes =
          seeds.stream()
              .map(seed -> build.get().inContainers().with("rdma", "off").with("seed", seed))
              .map(seeded -> CompletableFuture.supplyAsync(seeded::verify, builders))
              .toList();
      return outcomes.stream().map(CompletableFuture::join).toList();
    } finally {
      builders.shutdown();
    }
  }

  @Test
  void theReferenceStackNeverFails() {
    assertThat(underEachSeed(() -> Build.of("reference"))).allSatisfy(Outcome::assertSucceeded);
  }

  @Test
  void realNcclGetsTheSameVerdicts() {
    Map<String, Set<String>> verdicts = new TreeMap<>();
    underEachSeed(
            () ->
                Build.of("reference")
                    .with("stack", "nccl")
                    .with("library", Tier.nccl("2.32.3"))
                    .with("timeout", 3))
        .stream()
        .flatMap(outcome -> outcome.scenarios().stream())
        .forEach(
            scenario ->
                verdicts
                    .computeIfAbsent(scenario.id(), id -> new TreeSet<>())
                    .add(scenario.verdict()));
    assertThat(verdicts)
        .isNotEmpty()
        .allSatisfy((id, seen) -> assertThat(seen).as(id).hasSize(1).doesNotContain("error"));
  }
}
