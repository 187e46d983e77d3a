package io.github.commskit.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.run.ScenarioSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BatchTest {
  private static Batch batch(String id, boolean alone, String... tags) {
    ScenarioSpec spec =
        new ScenarioSpec(
            id, "", Object.class, Optional.empty(), Optional.empty(), Set.of(), 0, 1, 0, false);
    return new Batch(
        List.of(
            new DiscoveredScenario(spec, id, Object.class, Set.of(tags), true, Optional.empty())),
        alone);
  }

  @Test
  void longOnesStartFirstUnlessTheyRunAloneAndAllElseKeepsItsOrder() {
    List<Batch> batches =
        List.of(
            batch("b", false),
            batch("long", false, "long"),
            batch("alone", true, "slow"),
            batch("a", false),
            batch("slow", false, "slow"));

    assertThat(Batch.longOnesFirst(batches))
        .extracting(batch -> batch.scenarios().get(0).id())
        .containsExactly("slow", "long", "b", "alone", "a");
  }
}
