package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The goal {@code explore}. */
@Order(Build.TAKES_LONG)
class ExplorationIT {
  private static final int SEEDS = 5;

  private static List<JsonObject> findingsOf(Outcome outcome) {
    return outcome.report().getAsJsonArray("scenarios").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(scenario -> scenario.has("plan"))
        .toList();
  }

  private static String after(String label, Outcome outcome) {
    return outcome
        .log()
        .lines()
        .filter(line -> line.contains(label))
        .findFirst()
        .orElseThrow()
        .replaceFirst(".*" + label, "")
        .strip();
  }

  static long plansRun(Outcome outcome) {
    return outcome.report().getAsJsonObject("exploration").get("plans").getAsLong();
  }

  @Test
  void aFindingIsShrunkToItsSettingAndItsCommandsKeepAndReplayIt() throws IOException {
    Build build =
        ExploredDefect.running("--defect threads-split-large-writes")
            .with("vary", ExploredDefect.VARY)
            .with("scenarios", "explore.transport")
            .with("seed", 1)
            .with("budget", 120)
            .with("stopAfterFindings", 1);

    Outcome outcome = build.explore().assertFailed("got wrong data from `read`");

    JsonObject found = findingsOf(outcome).get(0);
    String plan = outcome.file(found.get("plan").getAsString());
    assertThat(plan).contains("set FIXTURE_THREADS=4").doesNotContain("UNRELATED", "FIXTURE_MODE");
    assertThat(found.get("steps").getAsInt()).as(plan).isBetween(5, 10);
    assertThat(found.get("replayFailures")).isEqualTo(found.get("replays"));
    assertThat(outcome.log()).contains("set FIXTURE_THREADS=4");
    assertThat(outcome.file("index.html")).contains("set FIXTURE_THREADS=4", "install -D");
    build.paste(after("replay:", outcome)).assertFailed().assertVerdict("plan.*", "failed");
    Shell.run(
        "env",
        "-C",
        build.directory().toString(),
        "sh",
        "-c",
        after("keep it as a test:", outcome));
    assertThat(build.with("scenarios", "plan.*").verify().findingsByScenario().values())
        .containsExactly(found.get("finding").getAsString());
  }

  @Test
  @Tag("sweep")
  void aFindingOfTheCatalogueIsKnownAndDoesNotEatTheBudget() {
    Build build = ExploredDefect.running("--defect recv-takes-newest");
    String finding =
        build.with("scenarios", "messages.order").verify().onlyFinding().get("id").getAsString();

    Outcome outcome =
        build
            .with("scenarios", "explore.bootstrap")
            .with("knownFailures", "messages.order=" + finding + ",*=refusal,*=hang")
            .with("seed", 1)
            .with("stopAfterPlans", 120)
            .explore()
            .assertSucceeded()
            .assertVerdict("plan." + finding, "known-failure");

    assertThat(plansRun(outcome)).isGreaterThanOrEqualTo(120);
  }

  @Test
  void ctrlCKeepsWhatWasFound() {
    RunningBuild running =
        ExploredDefect.running("--defect close-keeps-unused-listener")
            .with("seed", 1)
            .start(Build.PLUGIN + ":explore");
    running.awaitOutput("Shrinking a plan");
    Shell.run(
        "kill",
        "-INT",
        String.valueOf(running.maven().pid()),
        String.valueOf(running.fork().pid()));

    Outcome outcome = running.finishInterrupted().assertVerdict("plan.*", "failed");

    assertThat(outcome.file(findingsOf(outcome).get(0).get("plan").getAsString()))
        .contains(" listen ");
    assertThat(outcome.report().get("error").getAsString()).contains("interrupted after");
  }

  @Test
  void wrongSettingsAreNamed() {
    Build.withNoPom()
        .with("program", "true")
        .explore()
        .assertFailed("a plain program speaks no rank protocol");
    Build.reference().with("vary", "THREADS").explore().assertFailed("comms.vary must be");
    Build.reference()
        .with("scenarios", "explore.bootsrap")
        .explore()
        .assertFailed("the nearest id is explore.bootstrap");
    Build.reference().with("budget", "soon").explore().assertFailed("comms.budget must be");
  }

  private static Build healthy(String stack) {
    return (stack.equals("reference")
            ? Build.reference().inContainers()
            : stack.equals("python")
                ? Fixtures.python("python-rank").inContainers()
                : ExploredDefect.running(stack))
        .with("timeout", 10)
        .with("budget", "5h");
  }

  private static void assertNoFinding(Build build, int plans) {
    Outcome outcome = build.with("stopAfterPlans", plans).explore().assertSucceeded();

    assertThat(findingsOf(outcome)).isEmpty();
    assertThat(plansRun(outcome)).isGreaterThanOrEqualTo(plans);
    assertThat(outcome.log()).containsPattern("Explored: \\d+ plans in \\d+ s");
  }

  @Test
  void theModelAllowsWhatTheReferenceStackDoes() {
    assertNoFinding(healthy("reference").with("seed", 1).with("ranks", 3).with("parallel", 4), 80);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "reference",
        "python",
        "",
        "--communicators",
        "--close-late --no-deadline --block"
      })
  @Tag("sweep")
  void tenThousandPlansAccuseNoHealthyStack(String stack) {
    assertNoFinding(healthy(stack), Integer.getInteger("it.plans", 10_000));
  }

  @Test
  @Tag("sweep")
  void theCataloguePassesEveryDefect() {
    ExploredDefect.all().stream()
        .collect(Collectors.groupingBy(ExploredDefect::options))
        .forEach(
            (options, defects) ->
                ExploredDefect.running(
                        options
                            + defects.stream()
                                .map(defect -> " --defect " + defect.name())
                                .collect(Collectors.joining()))
                    .with("timeout", 10)
                    .verify()
                    .assertSucceeded());
  }

  @ParameterizedTest
  @MethodSource("io.github.commskit.it.ExploredDefect#all")
  @Tag("sweep")
  void eachDefectIsFoundUnderFourOfFiveSeedsAndShrunkToTwiceItsSteps(ExploredDefect defect)
      throws IOException {
    List<String> found = new ArrayList<>();
    for (int seed = 1; seed <= SEEDS; seed++) {
      Outcome outcome =
          defect
              .planted()
              .with("vary", ExploredDefect.VARY)
              .with("seed", seed)
              .with("budget", 120)
              .with("stopAfterFindings", 1)
              .explore();
      for (JsonObject finding : findingsOf(outcome).stream().limit(1).toList()) {
        assertThat(finding.get("steps").getAsInt())
            .as(outcome.log())
            .isLessThanOrEqualTo(2 * defect.stepsByHand());
        assertThat(finding.get("replayFailures").getAsInt()).as(outcome.log()).isPositive();
        found.add(finding.get("steps") + " steps after " + plansRun(outcome) + " plans");
      }
    }
    Figures.note(
        "%s, %d steps by hand: %s", defect, defect.stepsByHand(), String.join(", ", found));
    assertThat(found).hasSizeGreaterThanOrEqualTo(SEEDS - 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NCCL 2.32.3", "RCCL 7.2.4"})
  @Tag("sweep")
  void eachPlanOfTheResultsPageFails(String library) throws IOException {
    Build build =
        library.startsWith("RCCL")
            ? RcclImage.stack("7.2.4")
            : Build.withNoPom().with("stack", "nccl").with("library", Tier.nccl("2.32.3"));
    List<MatchResult> rows =
        Pattern.compile("(?m)^\\|[^|]*" + library + ".*\\| `(.*; .*)` \\|$")
            .matcher(Files.readString(Manual.PAGES.resolve("results.md")))
            .results()
            .toList();
    for (int index = 0; index < rows.size(); index++) {
      PlansIT.withPlan(build, "row-" + index, rows.get(index).group(1).replace("; ", "\n"));
    }

    Outcome outcome =
        build
            .inContainers()
            .with("timeout", 3)
            .with("scenarios", "plan.*,!*@ib")
            .with("rdma", "off")
            .verify()
            .assertFailed();

    for (int index = 0; index < rows.size(); index++) {
      outcome.assertVerdict("plan.row-" + index + "*", "failed");
    }
  }

  @Test
  @Tag("sweep")
  void theGeneralRulesFindNcclsReorderedMessages() {
    Outcome outcome =
        Build.withNoPom()
            .inContainers()
            .with("stack", "nccl")
            .with("library", Tier.nccl("2.32.3"))
            .with("timeout", 3)
            .with("scenarios", "explore.bootstrap")
            .with("seed", 1)
            .with("budget", 600)
            .explore()
            .assertFailed();

    assertThat(outcome.scenarios())
        .anyMatch(scenario -> scenario.message().contains("the order is not first in, first out"));
  }
}
