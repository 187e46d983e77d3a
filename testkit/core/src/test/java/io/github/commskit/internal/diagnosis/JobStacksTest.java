package io.github.commskit.internal.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.node.LocalPrograms;
import io.github.commskit.internal.process.SupervisedProcess;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The stacks of real programs, as the agent takes them and elfutils unwinds them. */
class JobStacksTest {
  private static LocalPrograms programs;
  private static JobStacks stacks;
  private static String withSymbols;
  private static String stripped;
  private static String strippedAndMoved;

  @BeforeAll
  static void build() throws Exception {
    programs = new LocalPrograms();
    stacks = programs.newStacks();
    withSymbols = programs.compile("ends", "-g");
    stripped = programs.compile("ends", "-s");
    strippedAndMoved = programs.compile("ends", "-s", "-DMOVED");
  }

  @AfterAll
  static void close() {
    Optional.ofNullable(programs).ifPresent(LocalPrograms::close);
  }

  private static SupervisedProcess ended(String... command) {
    return programs.start(true, List.of(command)).finish().process();
  }

  private static Optional<String> exitOf(String... command) {
    return stacks.exit(ended(command)).map(thread -> thread.stack().key(4));
  }

  @Test
  void anExitHasTheStackOfTheThreadThatAskedForIt() {
    assertThat(exitOf(withSymbols, "exit")).contains("give_up<main");
    assertThat(exitOf(withSymbols, "exit-in-a-thread")).contains("give_up<give_up_in_a_thread");
  }

  @Test
  void anExitIsNoCrashAndACrashNoExit() {
    SupervisedProcess exited = ended(withSymbols, "exit");
    assertThat(exited.crashes()).isEmpty();
    assertThat(stacks.crash(exited)).isEmpty();

    SupervisedProcess crashed = ended(withSymbols, "crash-here");
    assertThat(stacks.exit(crashed)).isEmpty();
    assertThat(stacks.crash(crashed).orElseThrow().stack().key(4)).isEqualTo("crash_here<main");
  }

  @Test
  void successAndAReturnFromMainHaveNoPlace() {
    assertThat(exitOf(withSymbols, "succeed")).isEmpty();
    assertThat(exitOf(withSymbols, "return")).isEmpty();
    assertThat(exitOf(stripped, "return")).isEmpty();
  }

  @Test
  void behindAScriptItIsTheExitWhoseStatusWasPassedOn() {
    assertThat(exitOf("sh", "-c", "$0 exit; exit $?", withSymbols)).contains("give_up<main");
    assertThat(exitOf("sh", "-c", "$0 exit-in-main; $0 exit; s=$?; $0; exit $s", withSymbols))
        .contains("give_up<main");
    assertThat(exitOf("sh", "-c", "$0 exit; $0 return; exit $?", withSymbols)).isEmpty();
    assertThat(exitOf("sh", "-c", "$0 exit; exit 4", withSymbols)).isEmpty();
  }

  private static Place placeOf(String program, String way) {
    if (way.startsWith("crash")) {
      return Diagnosis.ofCrash(stacks.crash(ended(program, way)).orElseThrow())
          .place()
          .orElseThrow();
    }
    LocalPrograms.Started hanging = programs.start(false, List.of(program, way));
    hanging.line(1);
    List<ThreadStack> threads = stacks.threads(hanging.process(), way.startsWith("poll"));
    hanging.process().kill();
    Diagnosis hang = new HangAnalysis(threads, Map.of(), Set.of(), 0).diagnose();
    return hang.place().orElse(hang.refine(Place.withoutCode("the request")));
  }

  @Test
  void placesInStrippedCodeDifferAndOutliveARebuild() {
    List<String> ways = List.of("crash-here", "crash-there", "wait-here", "wait-there", "spin");
    List<Place> first = ways.stream().map(way -> placeOf(stripped, way)).toList();
    List<Place> rebuilt = ways.stream().map(way -> placeOf(strippedAndMoved, way)).toList();

    assertThat(first).extracting(Place::key).containsOnly("ends", "the request");
    assertThat(first).extracting(Place::detail).doesNotHaveDuplicates();
    assertThat(rebuilt).extracting(Place::code).doesNotContain(first.get(0).code());
    assertThat(rebuilt)
        .extracting(Place::detail)
        .isEqualTo(first.stream().map(Place::detail).toList());
  }

  @Test
  void aThreadThatSpinsHasOnePlaceWhereverItIsFound() {
    assertThat(Stream.generate(() -> placeOf(stripped, "spin").detail()).limit(3).distinct())
        .hasSize(1);
  }

  @Test
  void aPolledRequestHasItsPlaceThoughItsStepsComeSlowly() {
    assertThat(Stream.generate(() -> placeOf(withSymbols, "poll").code()).limit(3))
        .allSatisfy(code -> assertThat(code).startsWith("spins in step ("));
    assertThat(Stream.generate(() -> placeOf(withSymbols, "poll-and-sleep").code()).limit(3))
        .allSatisfy(code -> assertThat(code).startsWith("sleeps in sleeping_step ("));
    assertThat(Stream.generate(() -> placeOf(withSymbols, "poll-and-wait").code()).limit(3))
        .allSatisfy(code -> assertThat(code).startsWith("waits in waiting_step ("));
  }

  @Test
  void codeWithNamesNeedsNoDetail() {
    assertThat(placeOf(withSymbols, "wait-here"))
        .extracting(Place::key, Place::detail)
        .containsExactly("wait_here<main", "");
  }
}
