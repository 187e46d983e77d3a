package io.github.commskit.internal.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.Stack;
import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.replay.PlanFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GeneratorTest {
  private static final Stack ALL = DryRun.stackThatOffersAll();
  private static final Setup FOUR = new Setup(4, 1, Optional.empty(), false, Map.of());
  private static final List<Area> AREAS =
      List.of(
          new Area("jobs", ALL, Optional.empty(), false, false, true),
          new Area("links", ALL, Optional.of("socket"), true, false, true),
          new Area("communicators", ALL, Optional.empty(), false, true, true));

  private static List<Plan> plansOf(List<Area> areas, long seed, int series) {
    return areas.stream()
        .map(area -> new PlanSource(area, FOUR, Map.of("A", List.of("1", "4")), seed))
        .flatMap(source -> Stream.generate(source::next).limit(series / areas.size()))
        .flatMap(each -> each.plans().stream())
        .toList();
  }

  @Test
  void theSameSeedGivesTheSamePlans() {
    assertThat(plansOf(AREAS, 7, 3))
        .isEqualTo(plansOf(AREAS, 7, 3))
        .isNotEqualTo(plansOf(AREAS, 8, 3));
  }

  @Test
  void everyPlanIsValidAsAFileAndTogetherTheyHaveEveryRequest() {
    List<Plan> plans = plansOf(AREAS, 1, 18);

    plans.forEach(plan -> assertThat(PlanFile.parse("", plan.text(), 4)).isEqualTo(plan));
    assertThat(plans.stream().flatMap(plan -> plan.steps().stream()).map(Step::verb).distinct())
        .containsAll(Stream.of(Verb.values()).filter(Verb::isRequest).toList())
        .contains(Verb.KILL, Verb.HOLD, Verb.FAIL, Verb.STRAY, Verb.PARTITION, Verb.UNDO);
    assertThat(plans.stream().map(plan -> plan.setup().variables().get("A")).distinct())
        .containsOnly("1", "4");
  }

  @Test
  void aStackIsAskedOnlyForWhatItDeclares() {
    Area bare =
        new Area(
            "",
            DryRun.stackThatOffers(List.of("join", "barrier")),
            Optional.empty(),
            false,
            false,
            false);

    assertThat(plansOf(List.of(bare), 1, 2))
        .isNotEmpty()
        .allSatisfy(
            plan -> {
              assertThat(plan.needs()).isSubsetOf("join", "barrier");
              assertThat(plan.has(Verb.Kind.HOST)).isFalse();
            });
  }

  @Test
  void aStackThatForbidsItGetsNoAbortWhileACallBlocks() {
    List<String> can =
        List.of("join", "barrier", "communicators", "abort", "abort-needs-nonblocking");
    Stack strict = DryRun.stackThatOffers(can);
    Plan aborting = PlanFile.parse("", "ranks 2\n0 root as a\n0 join a &\n0 abort", 4);

    assertThat(DryRun.firstInvalid(aborting, strict).orElseThrow().getValue())
        .contains("nothing can end it");
    assertThat(DryRun.repaired(aborting, strict).steps()).hasSize(2);
    assertThat(DryRun.of(DryRun.repaired(aborting, strict), strict).trace())
        .doesNotContain("abort");
    assertThat(plansOf(List.of(new Area("", strict, Optional.empty(), false, true, true)), 1, 4))
        .anyMatch(plan -> plan.text().contains(" abort "))
        .allSatisfy(plan -> assertThat(DryRun.firstInvalid(plan, strict)).isEmpty());
  }

  @Test
  void aVariationEndsTheFaultsThatItHasTakenOver() {
    Plan frozen = PlanFile.parse("", "ranks 4\n1 freeze\n0 root as a\n0 join a &", 4);

    assertThat(
            LongStream.range(0, 40)
                .mapToObj(seed -> Generator.vary(AREAS.get(0), frozen, seed))
                .filter(plan -> plan.steps().size() > 12))
        .isNotEmpty()
        .allMatch(plan -> plan.text().contains("1 undo freeze") || plan.text().contains("1 kill"));
  }

  @Test
  void shrinkingKeepsOnlyWhatTheFailureNeeds() {
    Predicate<Plan> fails =
        plan ->
            plan.setup().variables().containsKey("A")
                && DryRun.of(plan, ALL).trace().containsAll(List.of("send", "freeze"));
    List<Plan> failing = plansOf(AREAS.subList(0, 1), 3, 6).stream().filter(fails).toList();

    assertThat(failing).hasSizeGreaterThan(3);
    failing.forEach(
        plan -> {
          Plan shrunk =
              Shrinker.shrink(
                  new Plan(plan.setup().withVariables(Map.of("A", "4", "B", "1")), plan.steps()),
                  ALL,
                  new Shrinker.Trials() {
                    @Override
                    public int room() {
                      return 3;
                    }

                    @Override
                    public Optional<Plan> firstThatFails(Plan best, List<Plan> candidates) {
                      return candidates.stream().filter(fails).findFirst();
                    }
                  });
          assertThat(shrunk.steps()).as(shrunk.text()).hasSizeLessThanOrEqualTo(6);
          assertThat(shrunk.setup().ranks()).as(shrunk.text()).isLessThanOrEqualTo(3);
          assertThat(shrunk.setup().variables()).containsOnlyKeys("A");
          assertThat(PlanFile.parse("", shrunk.text(), 4)).matches(fails);
        });
  }
}
