package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * A defect, the scenario that must catch it, and that scenario's verdict and words of its message.
 *
 * <p>A table's row is {@code scenario | defect | words | more words}. A scenario with a {@code *}
 * stands for all that match it and have no row of their own in that table. The verdict is {@code
 * failed}, unless the first words are {@code verdict=error}. Or they may name the failure's kind,
 * as in {@code kind=leak}.
 */
record PlantedDefect(
    String scenario, String name, String verdict, Optional<String> kind, List<String> words) {
  static final Path TABLES = Places.MODULE.resolve("src/test/resources/defects");

  private static final String ERROR = "verdict=error";
  private static final String KIND = "kind=";

  static List<String> tableNames() {
    try (Stream<Path> files = Files.list(TABLES)) {
      return files.map(file -> file.getFileName().toString().replace(".txt", "")).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<PlantedDefect> table(String name) {
    try {
      List<PlantedDefect> rows =
          Files.readAllLines(TABLES.resolve(name + ".txt")).stream()
              .filter(line -> !line.isBlank() && !line.startsWith("#"))
              .map(PlantedDefect::parse)
              .toList();
      List<String> named = rows.stream().map(PlantedDefect::scenario).toList();
      return rows.stream().flatMap(row -> row.expand(named)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static PlantedDefect parse(String row) {
    List<String> cells = List.of(row.split(" *\\| *", -1));
    boolean error = cells.indexOf(ERROR) == 2;
    Optional<String> kind =
        cells.stream().skip(2).limit(1).filter(cell -> cell.startsWith(KIND)).findFirst();
    return new PlantedDefect(
        cells.get(0),
        cells.get(1),
        error ? "error" : "failed",
        kind.map(cell -> cell.substring(KIND.length())),
        cells.subList(error || kind.isPresent() ? 3 : 2, cells.size()));
  }

  private Stream<PlantedDefect> expand(List<String> except) {
    if (!scenario.contains("*")) {
      return Stream.of(this);
    }
    String transport = scenario.replaceFirst("^[^@]*", "");
    String pattern = Pattern.quote(scenario).replace("*", "\\E[^@]*\\Q");
    List<String> ids =
        BuiltInScenarios.ids().stream()
            .map(id -> id.replace(BuiltInScenarios.ANY_TRANSPORT, transport))
            .filter(id -> id.matches(pattern) && !except.contains(id))
            .toList();
    assertThat(ids).as("scenarios that match %s", scenario).isNotEmpty();
    return ids.stream().map(id -> new PlantedDefect(id, name, verdict, kind, words));
  }

  /** One test for each defect, on as few builds as can give each scenario one defect. */
  static Stream<DynamicTest> tests(
      List<PlantedDefect> defects, Function<List<PlantedDefect>, Build> planting) {
    return tests(defects, planting, Map.of());
  }

  /** Each build also runs these scenarios, which must get these verdicts. */
  static Stream<DynamicTest> tests(
      List<PlantedDefect> defects,
      Function<List<PlantedDefect>, Build> planting,
      Map<String, String> alsoRun) {
    return rounds(defects).stream()
        .flatMap(
            round -> {
              String scenarios =
                  Stream.concat(
                          round.stream().map(PlantedDefect::scenario), alsoRun.keySet().stream())
                      .collect(Collectors.joining(","));
              Outcome outcome = planting.apply(round).with("scenarios", scenarios).verify();
              alsoRun.forEach((id, verdict) -> outcome.assertVerdict(id, verdict));
              return round.stream().map(defect -> defect.testOn(outcome));
            });
  }

  /** The form in which the fixtures take a defect that holds for one scenario. */
  String choice() {
    return name + ":" + scenario;
  }

  private DynamicTest testOn(Outcome outcome) {
    return DynamicTest.dynamicTest(
        scenario + " catches " + name,
        () -> {
          outcome.assertVerdict(scenario, verdict, words.toArray(String[]::new)).assertFailed();
          kind.ifPresent(expected -> assertThat(kindIn(outcome)).isEqualTo(expected));
        });
  }

  private String kindIn(Outcome outcome) {
    return outcome.report().getAsJsonArray("scenarios").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(result -> result.get("id").getAsString().equals(scenario))
        .map(result -> result.get("kind").getAsString())
        .findFirst()
        .orElseThrow();
  }

  private static List<List<PlantedDefect>> rounds(List<PlantedDefect> defects) {
    List<List<PlantedDefect>> rounds = new ArrayList<>();
    for (int index = 0; index < defects.size(); index++) {
      PlantedDefect defect = defects.get(index);
      int round =
          (int)
              defects.subList(0, index).stream()
                  .filter(earlier -> earlier.scenario.equals(defect.scenario))
                  .count();
      if (round == rounds.size()) {
        rounds.add(new ArrayList<>());
      }
      rounds.get(round).add(defect);
    }
    return rounds;
  }
}
