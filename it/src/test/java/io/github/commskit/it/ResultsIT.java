package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Writes the manual's table of stacks and versions against scenarios. */
@Tag("results")
class ResultsIT {
  private static final Map<String, String> CELLS =
      Map.of("passed", "ok", "failed", "**fails**", "unsupported", "–");

  private static final String IN_CONTAINERS =
      "*,policy.*,!*@ib,!protocol.*,!ras.real-time.*,!*-sweep";

  /** Emulated guests are slow, and the two transports share the code that meets most strays. */
  private static final String IN_GUESTS =
      "transport.transfer@ib,stray.transport.close@ib,stray.transport.hello-only@ib,cleanup.accept-failure.cookie-only@ib,"
          + "cleanup.connect-failure@ib,cookie.override@ib,cookie.default-refused@ib";

  /** Each start of a rank takes seconds. */
  private static final String OF_PYTORCH =
      "rendezvous.basic,rendezvous.any-order,allgather.ordered,allgather.empty,barrier.holds,stray.root.close,stray.root.junk,stray.root.silent,cleanup.cycles,loss.killed,loss.missing,syscall.interrupted,!*@*";

  private static final String OF_PROGRAMS =
      "*,!*.reset,!*.partial,!*.wrong-cookie,!*.http,!*.late,!*.paired";

  @Test
  void writeTheTable() throws IOException {
    Map<String, Map<String, String>> columns = new LinkedHashMap<>();
    for (String version : List.of("2.32.3", "2.29.2", "2.27.3", "2.26.2", "2.22.3")) {
      Supplier<Build> nccl =
          () -> Build.withNoPom().with("stack", "nccl").with("library", Tier.nccl(version));
      Map<String, String> column = verdicts(nccl.get().inContainers(), IN_CONTAINERS);
      column.putAll(verdicts(nccl.get().inGuests(), IN_GUESTS));
      columns.put("NCCL " + version, column);
    }
    columns.put("Gloo", verdicts(GlooIT.gloo(), IN_CONTAINERS + ",!*@*"));
    columns.put("PyTorch", verdicts(Examples.pytorch(), OF_PYTORCH));
    columns.get("PyTorch").putAll(verdicts(Examples.pytorchScript(), OF_PROGRAMS));
    columns.put("UCX", new LinkedHashMap<>());
    // Its transport is TCP, as NCCL's `socket` is.
    verdicts(Examples.ucx(), "*@tcp,!*-sweep")
        .forEach((id, verdict) -> columns.get("UCX").put(id.replace("@tcp", "@socket"), verdict));
    columns.put("Open MPI", verdicts(Examples.mpi(), OF_PROGRAMS));
    StringBuilder table =
        new StringBuilder(
            "| Scenario | "
                + String.join(" | ", columns.keySet())
                + " |\n"
                + "|---".repeat(columns.size() + 1)
                + "|\n");
    for (String id :
        columns.values().stream()
            .flatMap(column -> column.entrySet().stream())
            .filter(cell -> !cell.getValue().equals("unsupported"))
            .map(Map.Entry::getKey)
            .distinct()
            .toList()) {
      table.append("| `" + id + "` |");
      for (Map<String, String> column : columns.values()) {
        String verdict = column.getOrDefault(id, "");
        table.append(" " + CELLS.getOrDefault(verdict, verdict) + " |");
      }
      table.append("\n");
    }
    Manual.rewrite("results.md", table.toString());
    assertThat(table)
        .as("every cell is a verdict on its stack")
        .doesNotContain(" error ", " skipped ");
  }

  private static Map<String, String> verdicts(Build build, String scenarios) {
    Map<String, String> verdicts = new LinkedHashMap<>();
    build
        .with("timeout", 3)
        .with("seed", 1)
        .with("scenarios", scenarios)
        .verify()
        .scenarios()
        .forEach(scenario -> verdicts.put(scenario.id(), scenario.verdict()));
    return verdicts;
  }
}
