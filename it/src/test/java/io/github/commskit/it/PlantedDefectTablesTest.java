package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No built-in scenario goes without a defect that shows that it can fail. */
class PlantedDefectTablesTest {
  private static List<String> scenariosWithADefect() {
    return PlantedDefect.tableNames().stream()
        .flatMap(table -> PlantedDefect.table(table).stream())
        .map(defect -> BuiltInScenarios.forAnyTransport(defect.scenario()))
        .distinct()
        .toList();
  }

  @Test
  void everyBuiltInScenarioHasAPlantedDefect() {
    List<String> proven = scenariosWithADefect();

    assertThat(BuiltInScenarios.ids())
        .contains("stray.running.bad-rank", "cleanup.cycles@T", "ras.real-time.dead-peer")
        .filteredOn(id -> !proven.contains(id))
        .as("scenarios that need a row in a table under %s", PlantedDefect.TABLES)
        .isEmpty();
  }

  @Test
  void everyRowNamesABuiltInScenario() {
    assertThat(scenariosWithADefect()).isSubsetOf(BuiltInScenarios.ids());
  }

  @Test
  void everyTableIsReadByAnIntegrationTest() throws IOException {
    StringBuilder sources = new StringBuilder();
    try (Stream<Path> files = Files.walk(Places.MODULE.resolve("src/test/java"))) {
      for (Path file : files.filter(path -> path.toString().endsWith("IT.java")).toList()) {
        sources.append(Files.readString(file));
      }
    }

    assertThat(PlantedDefect.tableNames())
        .filteredOn(table -> sources.indexOf("PlantedDefect.table(\"" + table + "\")") < 0)
        .as("tables that no test runs")
        .isEmpty();
  }
}
