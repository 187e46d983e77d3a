package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default suite under 20 seeds, or -Dit.seeds, with every core kept busy. Nothing is rerun. */
@Tag("soak")
class SoakIT {
  /** A build wants about one core, so one build more than there are cores keeps all busy. */
  private static List<Outcome> underEachSeed(Supplier<Build> build) {
    List<Integer> seeds =
        IntStream.rangeClosed(1, Integer.getInteger("it.seeds", 20)).boxed().toList();
    ExecutorService builders =
        Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors() + 1);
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
                    .with("timeout", 5))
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
