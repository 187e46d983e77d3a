package io.github.commskit.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.Stack;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.generate.Generator;
import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.replay.PlanFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanParserTest {
  private static final String SKETCH =
      """
      # Rank 0 aborts while rank 1 is half connected.
      ranks 3
      0 root as a
      0,2 join a &
      1 hold send
      1 join a &
      2 kill
      0 abort
      """;

  private static final List<String> WORDS =
      List.of(
          "a",
          "b-2",
          "0",
          "1",
          "2,0",
          "64",
          "send",
          "EMFILE",
          "socket-2",
          "junk",
          "ok",
          "hold",
          "net.core.somaxconn",
          "192.0.2.1",
          "192.0.2.1/24");

  private static Plan parse(String text) {
    return new PlanParser("x.plan", text).parse(4);
  }

  /** Any verb with any of its slots, whether or not it is valid there. */
  private static Plan arbitrary(Random random) {
    List<Step> steps = new ArrayList<>();
    while (steps.size() < 12) {
      Verb verb = Verb.values()[random.nextInt(Verb.values().length)];
      List<String> words = new ArrayList<>();
      for (Slot slot : verb.slots()) {
        if (!slot.optional() || random.nextBoolean()) {
          words.addAll(slot.hasKeyword() ? List.of(slot.key()) : List.of());
          slot.value()
              .ifPresent(
                  value ->
                      words.add(
                          Stream.generate(() -> WORDS.get(random.nextInt(WORDS.size())))
                              .filter(word -> fits(value, word))
                              .findFirst()
                              .orElseThrow()));
        }
      }
      try {
        List<Integer> ranks =
            verb.kind() == Verb.Kind.WHOLE_JOB
                ? List.of()
                : List.of(List.of(1), List.of(2, 0), Setup.upTo(65)).get(random.nextInt(3));
        steps.add(
            Step.of(
                ranks,
                verb,
                StepParser.arguments(verb, words),
                verb.isRequest() && random.nextBoolean()));
      } catch (InvalidStep suchAsAnErrorOfAnotherCall) {
        // Another is drawn.
      }
    }
    return new Plan(
        new Setup(
            65,
            1 + random.nextInt(2),
            Optional.of("socket").filter(any -> random.nextBoolean()),
            true,
            Map.of("A", "x y#z", "b", "")),
        steps);
  }

  private static boolean fits(Value value, String word) {
    try {
      return !value.read(word).isEmpty();
    } catch (InvalidStep e) {
      return false;
    }
  }

  @Test
  void anyPlanIsReadBackAsItWasWritten() {
    Set<Verb> seen = EnumSet.noneOf(Verb.class);
    for (int seed = 0; seed < 300; seed++) {
      Plan plan = arbitrary(new Random(seed));
      plan.steps().forEach(step -> seen.add(step.verb()));
      assertThat(parse(plan.text())).as("seed %d", seed).isEqualTo(plan);
    }
    assertThat(seen).containsExactly(Verb.values());
  }

  @Test
  void everyExampleIsALineOfItsVerb() {
    for (Verb verb : Verb.values()) {
      assertThat(parse(verb.example()).steps()).extracting(Step::verb).containsExactly(verb);
    }
  }

  @Test
  void aFileAsPeopleSaveItIsTheCleanPlan() {
    String saved =
        "\ufeff"
            + SKETCH
                .replace("\n", "\t# why\r\n\r\n")
                .replace("0,2 join a &", "  0, 2\u00a0JOIN\tA&")
                .replace("ranks 3", "Ranks  3");

    assertThat(parse(saved)).isEqualTo(parse(SKETCH));
  }

  @Test
  void withNoLineAboutRanksThePlanHasThoseThatItNames() {
    assertThat(parse("0 send to 2").setup().ranks()).isEqualTo(3);
    assertThat(parse("all barrier").steps().get(0).ranks()).containsExactly(0, 1, 2, 3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 barier              | did you mean `barrier`?         | 0,2 barrier among 0,2
          0 send too 1          | did you mean `to`?              | send [NAME] to RANK
          0 send to 1 tga 5     | did you mean `tag`?             | 1 send to 0 tag 5
          0 send                | `send` lacks its `to`           | 1 send to 0 tag 5
          0 send to             | `to` needs a value              | 1 send to 0 tag 5
          0 send to 1 tag 99999 | from 0 to 32767                 | 1 send to 0 tag 5
          0 hold snd            | did you mean `send`?            | 1 hold send
          0 stray jnuk          | did you mean `junk`?            | 0 stray junk
          0 fail bind with EINTR | does not fail `bind` with EINTR | 1 fail accept
          0 undo hodl           | did you mean `hold`?            | 1 undo hold
          7 kill                | has no rank 7                   | 2 kill
          0,0 barrier           | names a rank twice              | barrier among
          0 kill &              | only a request can be left open | 2 kill
          barrier               | needs its ranks before it       | barrier among
          rank 3                | did you mean `ranks`?           | ranks 3
          set A=1               | must come before the first step | set NCCL
          0 root as size        | is a keyword                    | 0 root as a
          """)
  void aMistakeHasItsLineTheNearestWordAndAnExample(String line, String reason, String example) {
    assertThatThrownBy(() -> parse("ranks 3\n\n0 root as a\n" + line))
        .hasMessageStartingWith("x.plan:4: ")
        .hasMessageContainingAll(
            reason, "the line: " + line.replace("=1", "=..."), "an example: ", example);
  }

  @Test
  void tooManyStepsAreRefused() {
    assertThatThrownBy(() -> parse("sleep 1\n".repeat(Plan.MOST_STEPS + 1)))
        .hasMessageContaining("at most 5000 steps");
  }

  /** {@code -Dfuzz.seconds} makes it go on for that long. */
  @Test
  void anyTextGivesAPlanOrOneOfTheKitsOwnErrors() {
    Stack stack = DryRun.stackThatOffersAll();
    Area area = new Area("", stack, Optional.empty(), true, true, true);
    long end = System.nanoTime() + Duration.ofSeconds(Long.getLong("fuzz.seconds", 0)).toNanos();
    int taken = 0;
    for (int seed = 0; seed < 1500 || System.nanoTime() - end < 0; seed++) {
      Random random = new Random(seed);
      Plan start =
          seed % 3 == 0
              ? arbitrary(random)
              : Generator.generate(
                  area, new Setup(3, 1, Optional.empty(), seed % 3 == 1, Map.of()), seed);
      String text = mutated(start.text(), random);
      try {
        Plan plan = PlanFile.parse("x.plan", text, 4);
        assertThat(parse(plan.text())).as(text).isEqualTo(plan);
        DryRun.of(plan, stack);
        taken++;
      } catch (KitException refused) {
        assertThat(refused.getMessage()).as(text).startsWith("x.plan").hasSizeLessThan(1000);
      } catch (RuntimeException e) {
        throw new AssertionError("seed " + seed + ":\n" + text, e);
      }
    }
    assertThat(taken).isGreaterThan(100);
  }

  private static String mutated(String text, Random random) {
    List<String> pieces = new ArrayList<>(List.of(text.split("(?<=[ \n,])", -1)));
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      int at = random.nextInt(pieces.size());
      pieces.set(
          at,
          switch (random.nextInt(7)) {
            case 0 -> "";
            case 1 -> pieces.get(random.nextInt(pieces.size()));
            case 2 -> WORDS.get(random.nextInt(WORDS.size())) + " ";
            case 3 ->
                pieces.get(at)
                    + Character.toString(random.nextInt(random.nextBoolean() ? 128 : 0x3000));
            case 4 -> pieces.get(at).repeat(1 + random.nextInt(2) * 300);
            case 5 -> pieces.get(at).replaceAll("\\d", String.valueOf(random.nextInt(3)));
            default ->
                pieces
                    .get(at)
                    .replace(
                        "\n",
                        "\n"
                            + Verb.values()[random.nextInt(Verb.values().length)].example()
                            + "\n");
          });
    }
    return String.join("", pieces);
  }
}
