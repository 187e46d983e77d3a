package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Plan files as scenarios. */
class PlansIT {
  private static final Path COOKBOOK = Places.MODULE.resolve("projects/plans/src/test/comms");

  static Build withPlan(Build build, String name, String text) throws IOException {
    Files.writeString(
        Files.createDirectories(build.directory().resolve("src/test/comms"))
            .resolve(name + ".plan"),
        text);
    return build.with("scenarios", "plan.*");
  }

  @Test
  void theCookbookPassesOnTheReferenceStack() {
    Outcome outcome =
        Build.of("plans")
            .with("stack", "reference")
            .inContainers()
            .with("scenarios", "plan.*")
            .with("strict", true)
            .verify()
            .assertSucceeded()
            .assertVerdict("*", "passed");

    assertThat(outcome.verdicts().keySet())
        .contains("plan.half-connected", "plan.failed-accept@socket", "plan.split");
  }

  @Test
  void aFileInAnEmptyDirectoryRunsWithTheManualsCommand() throws IOException {
    Build build = Build.withNoPom();
    Files.writeString(
        build.directory().resolve("half-connected.plan"),
        "\ufeff" + Files.readString(COOKBOOK.resolve("half-connected.plan")).replace("\n", "\r\n"));

    build
        .paste("comms=" + Build.PLUGIN + "; " + Manual.lineWith("plans.md", "-Dcomms.plans=half"))
        .assertSucceeded()
        .assertVerdict("plan.half-connected", "passed");
  }

  @Test
  void theReferenceStackLeavesAlthoughMessagesQueueForAPeerThatHasLeft() throws IOException {
    String plan =
        "ranks 2\n"
            + "0 root as a\n"
            + "all join a\n"
            + "0 descriptors 0\n"
            + "1 send to 0\n"
            + "1 send to 0\n"
            + "0 leave\n"
            + "1 leave\n";

    withPlan(Build.reference().asProcesses(), "queued", plan)
        .with("scenarios", "plan.*")
        .verify()
        .assertVerdict("plan.queued", "passed");
  }

  @Test
  void theReferenceStackSurvivesAFirstUseOfItsClassesWithNoFreeDescriptor() throws IOException {
    Build build = Build.reference().inContainers();
    withPlan(build, "first-socket", "ranks 2\n0 descriptors 0\n0 root as a fixed\n");
    withPlan(build, "first-close", "ranks 2\n0 descriptors 3\n0 root as a\n1 join a &\n");
    withPlan(
        build,
        "first-native-call",
        "ranks 2\n0 root as a\nall join a\n0 descriptors 0\n0 allreduce a &\n");

    build.verify().assertVerdict("plan.first-*", "passed");
  }

  @Test
  void noFaultMeetsTheInitOfATransport() throws IOException {
    Build nccl =
        Build.withNoPom().inContainers().with("stack", "nccl").with("library", Tier.nccl("2.32.3"));
    withPlan(nccl, "first", "transport socket\nranks 2\n1 descriptors 0\n1 listen as l\n");
    withPlan(
            nccl, "again", "transport socket\nranks 2\n1 restart\n1 descriptors 0\n1 listen as l\n")
        .verify()
        .assertVerdict("*", "passed");
  }

  @Test
  void aSocketThatIsClosedAgainAfterItsFaultHasEndedIsFound() throws IOException {
    String plan =
        """
        ranks 2
        1 fail socket
        1 listen as refused
        1 restart
        1 listen as l
        0 connect l as out &
        1 accept l as in
        0 write out
        1 fail recv
        1 read in
        1 undo
        """;

    withPlan(ExploredDefect.running("--defect failed-read-keeps-closed-number"), "late", plan)
        .verify()
        .assertVerdict(
            "plan.late*", "failed", "closed a socket twice", "as the kit ended the plan");
  }

  @Test
  void aRankUnderLeakSanitizerMayQuitAfterAFailedCall() throws IOException {
    // This rank makes no socket, so the fault hits nothing.
    String plan = "ranks 1\n0 fail socket\n0 root as a\n0 undo\n0 quit\n";

    withPlan(OneRank.running("./rank", "-fsanitize=address"), "quit", plan)
        .verify()
        .assertVerdict("plan.quit*", "unsupported", "all else passed");
  }

  @Test
  void eachHandWrittenPlanFailsItsDefectAndPassesWithoutIt() {
    ExploredDefect.all().stream()
        .collect(Collectors.groupingBy(ExploredDefect::options))
        .forEach(
            (options, defects) -> {
              String plans =
                  defects.stream()
                      .map(defect -> defect.plan().toString())
                      .collect(Collectors.joining(","));
              Outcome healthy =
                  ExploredDefect.running(options)
                      .with("plans", plans)
                      .with("scenarios", "plan.*")
                      .verify()
                      .assertVerdict("*", "passed");
              String planted =
                  healthy.verdicts().keySet().stream()
                      .map(id -> " --defect " + id.replaceAll("^plan\\.|@.*", "") + ":" + id)
                      .collect(Collectors.joining());

              ExploredDefect.running(options + planted)
                  .with("plans", plans)
                  .with("scenarios", "plan.*")
                  .with("timeout", 2)
                  .verify()
                  .assertVerdict("*", "failed");
            });
  }

  @Test
  void aMistakeEndsTheRunBeforeAnyRankStarts() throws IOException {
    Outcome outcome =
        withPlan(Build.reference(), "typo", "0 root as a\n0,1 join a\n1 barier\n")
            .verify()
            .assertFailed("typo.plan:3", "did you mean `barrier`?", "an example:");

    assertThat(outcome.log()).doesNotContain("Runtime:");
    withPlan(Build.reference(), "typo", "0 root as a\n0 barrier\n")
        .verify()
        .assertFailed("typo.plan:2", "has not joined `a`");
    withPlan(Build.reference(), "typo", "sleep 1\n").verify().assertFailed("would check nothing");
    assertThat(
            withPlan(Build.reference(), "typo", "set API_TOKEN=hunter2secret\n0 root as a\n")
                .verify()
                .assertFailed("API_TOKEN may be a secret")
                .log())
        .doesNotContain("hunter2");
    withPlan(Build.reference(), "typo", "#".repeat(300_000))
        .verify()
        .assertFailed("at most 256 KiB");
    Build.reference()
        .with("plans", "missing")
        .verify()
        .assertFailed("comms.plans", "does not exist");
  }

  @Test
  void whatCannotBeCheckedDoesNotPass() throws IOException {
    Build build =
        withPlan(
            ExploredDefect.running(""), "no-hit", "0 fail connect nth 99\n0 root as a\n0,1 join\n");
    withPlan(build, "split", Files.readString(COOKBOOK.resolve("split.plan")));
    withPlan(
        build,
        "waits",
        "1 listen as l\n"
            + "0 connect l as o &\n"
            + "1 accept l as i\n"
            + "1 read i &\n"
            + "sleep 600\n"
            + "1 expect waiting\n");
    withPlan(build, "expects", "0 root as a\n0,1 join\n0,1 barrier\n0 expect error\n");

    build
        .verify()
        .assertVerdict(
            "plan.no-hit", "unsupported", "`0 fail connect nth 99` found nothing to act on")
        .assertVerdict("plan.split", "unsupported", "`communicators`")
        .assertVerdict("plan.waits@socket", "passed")
        .assertVerdict("plan.expects", "failed", "where the plan expects error");
  }

  @Test
  void plansAreShardedAcceptedAndComparedLikeAnyScenario() throws IOException {
    Build build =
        withPlan(
            ExploredDefect.running("--defect barrier-returns-at-once"),
            "early",
            "ranks 2\n0 root as a\nall join\n0 barrier &\n");
    withPlan(build, "fine", "ranks 2\n0 root as a\nall join\n");

    Outcome first =
        build
            .with("shard", "1/2")
            .verify()
            .assertFailed()
            .assertVerdict("plan.early", "failed", "at step 3, `0 barrier &`");
    assertThat(first.verdicts()).hasSize(1);
    Files.copy(
        first.reports().resolve("comms-report.json"), build.directory().resolve("base.json"));
    build.with("knownFailures", "plan.early=wrong-data").verify().assertSucceeded();
    build
        .with("knownFailures", "")
        .with("baseline", "base.json")
        .verify()
        .assertSucceeded()
        .assertVerdict("plan.early", "known-failure");
  }
}
