package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Each check is proven by a defect in the C rank program that it catches. */
@Order(Build.TAKES_LONG)
class PlantedDefectsIT {
  /** Each hang and each leak costs one timeout. */
  private static final int TIMEOUT_SECONDS = 2;

  @TestFactory
  Stream<DynamicTest> eachHeadlineDefectFailsABuildOfItsOwn() {
    return PlantedDefect.table("headline").stream()
        .map(
            defect ->
                DynamicTest.dynamicTest(
                    defect.name(),
                    () -> {
                      Build build =
                          defect.scenario().endsWith("@verbs")
                              ? inGuests("--defect " + defect.name())
                              : inContainers("--defect " + defect.name());
                      String[] words = defect.words().toArray(String[]::new);
                      Outcome outcome = build.with("scenarios", defect.scenario()).verify();
                      outcome.assertFailed().assertVerdict(defect.scenario(), "failed", words);
                      assertThat(outcome.log()).contains(words);
                    }));
  }

  @TestFactory
  Stream<DynamicTest> overTcp() {
    return PlantedDefect.tests(
        Stream.concat(PlantedDefect.table("tcp").stream(), PlantedDefect.table("hosts").stream())
            .toList(),
        round -> inContainers(arguments(round)));
  }

  @TestFactory
  Stream<DynamicTest> withAbortAndNoDeadline() {
    return PlantedDefect.tests(
        PlantedDefect.table("no-deadline"),
        round -> inContainers("--no-deadline " + arguments(round)));
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> everyStrayInEveryPhaseAndTheSweeps() {
    return PlantedDefect.tests(
        PlantedDefect.table("tcp-sweep"), round -> inContainers(arguments(round)));
  }

  @TestFactory
  Stream<DynamicTest> overSoftRoce() {
    return PlantedDefect.tests(
        PlantedDefect.table("verbs"), round -> inGuests(arguments(round)).with("parallel", 1));
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> onTheErrorPathsOfVerbs() {
    return PlantedDefect.tests(
        PlantedDefect.table("verbs-sweep"), round -> inGuests(arguments(round)));
  }

  /** A build of one scenario runs nothing side by side. */
  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> theHeadlineDefectsSideBySide() {
    return PlantedDefect.tests(
        PlantedDefect.table("headline"),
        round -> inGuests(arguments(round)).with("parallel", 4),
        Map.of("allgather.large", "passed"));
  }

  @Test
  void everyDefectOfTheProgramIsInATable() {
    List<String> known =
        Shell.run(Fixtures.cRank().toString(), "--list-defects")
            .lines()
            .map(line -> line.substring(0, line.indexOf('\t')))
            .toList();
    assertThat(
            Stream.of(
                    "headline",
                    "tcp",
                    "hosts",
                    "no-deadline",
                    "tcp-sweep",
                    "verbs",
                    "verbs-sweep",
                    "communicators",
                    "communicators-sweep")
                .flatMap(table -> PlantedDefect.table(table).stream())
                .map(PlantedDefect::name))
        .hasSameElementsAs(
            known.stream()
                .filter(
                    name ->
                        ExploredDefect.all().stream()
                            .noneMatch(defect -> defect.name().equals(name)))
                .toList());
  }

  private static String arguments(List<PlantedDefect> round) {
    return round.stream()
        .map(defect -> "--defect " + defect.choice())
        .collect(Collectors.joining(" "));
  }

  private static Build inContainers(String arguments) {
    return running(Fixtures.cRank(), arguments).inContainers();
  }

  private static Build inGuests(String arguments) {
    return running(Fixtures.cRankWithVerbs(), arguments).inGuests();
  }

  private static Build running(Path program, String arguments) {
    return Build.withNoPom()
        .with("command", Fixtures.command(program, arguments))
        .with("timeout", TIMEOUT_SECONDS);
  }
}
