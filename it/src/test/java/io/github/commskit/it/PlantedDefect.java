package io.github.commskit.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** A defect, the scenario that must catch it, and words of that scenario's message. */
record PlantedDefect(String scenario, String name, List<String> words) {
  /** Reads a table under src/test/resources/defects. */
  static List<PlantedDefect> table(String name) {
    try {
      return Files.readAllLines(
              Places.MODULE.resolve("src/test/resources/defects/" + name + ".txt"))
          .stream()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(line -> List.of(line.split(" *\\| *", -1)))
          .map(
              cells ->
                  new PlantedDefect(cells.get(0), cells.get(1), cells.subList(2, cells.size())))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One test for each defect, on as few builds as can give each scenario one defect. */
  static Stream<DynamicTest> tests(
      List<PlantedDefect> defects, Function<List<PlantedDefect>, Build> planting) {
    return rounds(defects).stream()
        .flatMap(
            round -> {
              String scenarios =
                  round.stream().map(PlantedDefect::scenario).collect(Collectors.joining(","));
              Outcome outcome = planting.apply(round).with("scenarios", scenarios).verify();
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
        () ->
            outcome.assertVerdict(scenario, "failed", words.toArray(String[]::new)).assertFailed());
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
