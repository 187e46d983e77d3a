package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Writes the manual's table of stacks and versions against scenarios. With -Dit.columns=REGEX only
 * the columns of such a heading are measured again, and with -Dit.parts=REGEX only those of their
 * parts: containers, guests or communicators. -Dit.scenarios=GLOBS replaces what those run.
 */
@Tag("results")
class ResultsIT {
  private static final Map<String, String> CELLS =
      Map.of("passed", "ok", "failed", "**fails**", "unsupported", "–");

  private static final String IN_CONTAINERS =
      "*,policy.*,!*@ib,!protocol.*,!ras.real-time.*,!*-sweep,!comm.*,!policy.shrink-after-error,!policy.destroy-order";

  /** Emulated guests are slow, and the two transports share the code that meets most strays. */
  private static final String IN_GUESTS =
      "transport.transfer@ib,stray.transport.close@ib,stray.transport.hello-only@ib,cleanup.accept-failure.cookie-only@ib,"
          + "cleanup.connect-failure@ib,cookie.override@ib,cookie.default-refused@ib";

  /** Each start of a rank takes seconds. */
  private static final String OF_PYTORCH =
      "rendezvous.basic,rendezvous.any-order,allgather.ordered,allgather.empty,barrier.holds,stray.root.close,stray.root.junk,stray.root.silent,cleanup.cycles,loss.killed,loss.missing,syscall.interrupted,!*@*";

  private static final String OF_PROGRAMS =
      "*,!*-sweep,!*.reset,!*.partial,!*.wrong-cookie,!*.http,!*.late,!*.paired";

  /** The strays that are left out meet the same code as others. */
  private static final String COMMUNICATORS =
      "comm.*,policy.shrink-after-error,policy.destroy-order,!*@ib,!*-sweep,!*.reset,!*.partial,!*.junk,!*.late,!*.paired,!*.bad-*";

  /** Each of its inits costs a quarter of a second, and its waiting ranks spin. */
  private static final String OF_RCCL =
      "rendezvous.basic,rendezvous.fixed-address,barrier.holds,stray.root.close,stray.root.wrong-cookie,stray.root.http,stray.root.silent,stray.root.hello-only,"
          + "stray.running.silent,cleanup.root.http,cleanup.root.hello-only,cleanup.root-abandoned,!*@*";

  private static final String RCCL_IN_GUESTS =
      "transport.transfer@ib,stray.transport.close@ib,cleanup.accept-failure.close@ib,cleanup.accept-failure.cookie-only@ib";

  /** Some rows of one column. */
  private record Part(String heading, String name, Supplier<Map<String, String>> measurement) {}

  @Test
  void writeTheTable() throws IOException {
    Set<String> written = read(Manual.generated("results.md")).keySet();
    String chosenParts = System.getProperty("it.parts", ".*");
    Map<String, Map<String, String>> measured = new LinkedHashMap<>();
    for (Part part : parts()) {
      if (part.heading().matches(System.getProperty("it.columns", ".*"))
          && (part.name().matches(chosenParts) || !written.contains(part.heading()))) {
        measured
            .computeIfAbsent(part.heading(), heading -> new LinkedHashMap<>())
            .putAll(part.measurement().get());
        write(measured, chosenParts.equals(".*") && System.getProperty("it.scenarios") == null);
      }
    }
    measured.forEach(
        (heading, cells) ->
            assertThat(cells)
                .as("every cell of %s is a verdict on its stack", heading)
                .doesNotContainValue("error")
                .doesNotContainValue("skipped"));
  }

  /** Whole columns replace the old ones, so that the rows of scenarios that are gone go too. */
  private static void write(Map<String, Map<String, String>> measured, boolean wholeColumns)
      throws IOException {
    Map<String, Map<String, String>> old = read(Manual.generated("results.md"));
    Map<String, Map<String, String>> columns = new LinkedHashMap<>();
    for (Part part : parts()) {
      Map<String, String> column = new LinkedHashMap<>();
      if (!wholeColumns || !measured.containsKey(part.heading())) {
        column.putAll(old.getOrDefault(part.heading(), Map.of()));
      }
      column.putAll(measured.getOrDefault(part.heading(), Map.of()));
      column.values().retainAll(CELLS.values());
      columns.put(part.heading(), column);
    }
    Manual.rewrite("results.md", format(columns));
  }

  private static List<Part> parts() {
    List<Part> parts = new ArrayList<>();
    for (String version : List.of("2.32.3", "2.29.2", "2.27.3", "2.26.2", "2.22.3")) {
      String heading = "NCCL " + version;
      Supplier<Build> nccl =
          () -> Build.withNoPom().with("stack", "nccl").with("library", Tier.nccl(version));
      parts.add(
          new Part(heading, "containers", () -> cells(nccl.get().inContainers(), IN_CONTAINERS)));
      parts.add(new Part(heading, "guests", () -> cells(nccl.get().inGuests(), IN_GUESTS)));
      parts.add(
          new Part(
              heading, "communicators", () -> cells(nccl.get().inContainers(), COMMUNICATORS)));
      parts.add(
          new Part(
              heading,
              "communicators",
              () -> cells(nccl.get().inGuests().with("ranks", 2), "comm.allreduce@ib")));
    }
    for (String version : List.of("7.2.4", "5.4.3")) {
      String heading = "RCCL " + version;
      Supplier<Build> rccl = () -> RcclImage.stack(version).with("ranks", 2);
      parts.add(new Part(heading, "containers", () -> cells(rccl.get(), OF_RCCL)));
      parts.add(
          new Part(
              heading,
              "guests",
              () -> cells(rccl.get().inGuests().with("parallel", 1), RCCL_IN_GUESTS)));
      parts.add(new Part(heading, "communicators", () -> cells(rccl.get(), COMMUNICATORS)));
    }
    otherStacks()
        .forEach((heading, measurement) -> parts.add(new Part(heading, "containers", measurement)));
    return parts;
  }

  private static Map<String, Supplier<Map<String, String>>> otherStacks() {
    Map<String, Supplier<Map<String, String>>> columns = new LinkedHashMap<>();
    columns.put("Gloo", () -> cells(GlooIT.gloo(), IN_CONTAINERS + ",!*@*"));
    columns.put(
        "PyTorch",
        () -> {
          Map<String, String> column = cells(Examples.pytorch(), OF_PYTORCH);
          column.putAll(cells(Examples.pytorchScript(), OF_PROGRAMS));
          return column;
        });
    columns.put(
        "UCX",
        () -> {
          Map<String, String> column = new LinkedHashMap<>();
          // Its transport is TCP, as NCCL's `socket` is.
          cells(Examples.ucx(), "*@tcp,!*-sweep")
              .forEach((id, cell) -> column.put(id.replace("@tcp", "@socket"), cell));
          return column;
        });
    columns.put("Open MPI", () -> cells(Examples.mpi(), OF_PROGRAMS));
    return columns;
  }

  private static Map<String, Map<String, String>> read(String table) {
    List<String[]> rows =
        table.lines().filter(line -> line.startsWith("| ")).map(line -> line.split("\\|")).toList();
    Map<String, Map<String, String>> columns = new LinkedHashMap<>();
    for (String[] row : rows.stream().skip(1).toList()) {
      for (int index = 2; index < row.length; index++) {
        if (!row[index].isBlank()) {
          columns
              .computeIfAbsent(rows.get(0)[index].strip(), heading -> new LinkedHashMap<>())
              .put(row[1].strip().replace("`", ""), row[index].strip());
        }
      }
    }
    return columns;
  }

  private static String format(Map<String, Map<String, String>> columns) {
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
            .filter(cell -> !cell.getValue().equals(CELLS.get("unsupported")))
            .map(Map.Entry::getKey)
            .distinct()
            .toList()) {
      table.append("| `" + id + "` |");
      for (Map<String, String> column : columns.values()) {
        table.append(" " + column.getOrDefault(id, "") + " |");
      }
      table.append("\n");
    }
    return table.toString();
  }

  private static Map<String, String> cells(Build build, String scenarios) {
    Map<String, String> cells = new LinkedHashMap<>();
    build
        .with("timeout", scenarios.startsWith("comm.") || scenarios.equals(OF_RCCL) ? 5 : 3)
        .with("seed", 1)
        .with("scenarios", System.getProperty("it.scenarios", scenarios))
        .verify()
        .scenarios()
        .forEach(
            scenario ->
                cells.put(
                    scenario.id(), CELLS.getOrDefault(scenario.verdict(), scenario.verdict())));
    return cells;
  }
}
