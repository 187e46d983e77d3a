package io.github.commskit.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.run.ScenarioSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchTest {
  private static Batch batch(String id, boolean alone, String... tags) {
    ScenarioSpec spec =
        new ScenarioSpec(
            id, "", Object.class, Optional.empty(), Optional.empty(), Set.of(), 0, 1, 0, false);
    return new Batch(
        List.of(
            new DiscoveredScenario(
                spec,
                id.replaceAll("\\d", ""),
                Object.class,
                Set.of(tags),
                true,
                Optional.empty())),
        alone);
  }

  @Test
  void longOnesStartFirstAndThoseThatRunAloneLast() {
    List<Batch> batches =
        List.of(
            batch("b", false),
            batch("long", false, "long"),
            batch("alone", true, "slow"),
            batch("a", false),
            batch("slow", false, "slow"));

    assertThat(Batch.inStartingOrder(batches))
        .extracting(batch -> batch.scenarios().get(0).id())
        .containsExactly("slow", "long", "b", "a", "alone");
  }

  @Test
  void theVariantsOfScenariosAreMixed() {
    List<Batch> batches =
        Stream.of("a1", "a2", "a3", "a4", "b1", "b2", "c").map(id -> batch(id, false)).toList();

    assertThat(Batch.inStartingOrder(batches))
        .extracting(batch -> batch.scenarios().get(0).id())
        .containsExactly("a4", "b2", "c", "a3", "a2", "b1", "a1");
  }
}
