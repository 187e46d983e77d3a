package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Writes the manual's table of stacks and versions against scenarios. */
@Tag("results")
class ResultsIT {
  private static final Map<String, String> CELLS =
      Map.of("passed", "ok", "failed", "**fails**", "unsupported", "–");

  @Test
  void writeTheTable() throws IOException {
    Map<String, Build> builds = new LinkedHashMap<>();
    for (String version : List.of("2.22.3", "2.26.2", "2.27.3", "2.29.2", "2.32.3")) {
      builds.put(
          "NCCL " + version,
          Build.of("reference")
              .inContainers()
              .with("stack", "nccl")
              .with("library", Tier.nccl(version)));
    }
    builds.put("Gloo", GlooIT.gloo());
    builds.put("reference", Build.of("reference").inContainers());
    // Side by side, because most of the time goes into waiting out hangs.
    List<Outcome> outcomes =
        builds.values().parallelStream()
            .map(
                build ->
                    build
                        .with("timeout", 5)
                        .with("seed", 1)
                        .with("scenarios", "*,!*@*,!protocol.*,!ras.real-time.*")
                        .verify())
            .toList();
    StringBuilder table =
        new StringBuilder(
            "| Scenario | "
                + String.join(" | ", builds.keySet())
                + " |\n"
                + "|---".repeat(builds.size() + 1)
                + "|\n");
    for (Outcome.Scenario row : outcomes.get(0).scenarios()) {
      table.append("| `" + row.id() + "` |");
      for (Outcome outcome : outcomes) {
        Outcome.Scenario cell = outcome.scenarios(row.id()).get(0);
        assertThat(CELLS).as("%s in %s", cell, outcome.directory()).containsKey(cell.verdict());
        table.append(" " + CELLS.get(cell.verdict()) + " |");
      }
      table.append("\n");
    }
    Manual.rewrite("results.md", table.toString());
  }
}
