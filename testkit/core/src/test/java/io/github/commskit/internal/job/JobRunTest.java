package io.github.commskit.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.Call;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.internal.node.ScriptedNode;
import io.github.commskit.internal.node.ScriptedNode.Program;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.outcome.Judge;
import io.github.commskit.internal.outcome.Outcome;
import io.github.commskit.internal.outcome.Verdict;
import io.github.commskit.internal.program.CleanRun;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReplies;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
import io.github.commskit.internal.slot.RankProgram;
import io.github.commskit.internal.slot.RankSetup;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.wire.protocol.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job's verdicts, on ranks that answer from a script. */
class JobRunTest {
  private static final Duration TIMEOUT = Duration.ofMillis(300);
  private static final int SIGABRT = 6;

  @TempDir Path base;
  private final KitClock clock = KitClock.start();
  private final Map<String, BiConsumer<Program, Request>> script = new HashMap<>();
  private final List<ScriptedNode> nodes =
      Stream.generate(() -> new ScriptedNode(this::obey)).limit(2).toList();
  private final List<Boolean> givenBack = new ArrayList<>();
  private Facts facts;

  @AfterEach
  void close() {
    clock.close();
  }

  private void obey(Program program, Request request) {
    if (script.containsKey(request.verb())) {
      script.get(request.verb()).accept(program, request);
    } else if (request.verb().equals("quit")) {
      program.exit(0);
    } else {
      program.answer(request, "ok id=00");
    }
  }

  private Outcome run(Consumer<Job> body) {
    Settings settings =
        SettingsReader.read(
            Map.of(
                "comms.baseDirectory",
                base.toString(),
                "comms.seed",
                "1",
                "comms.timeout",
                String.valueOf(TIMEOUT.toMillis() / 1000.0)),
            Map.of());
    DeclaredStack stack =
        new DeclaredStack(HelloReplies.of("stack=scripted can=bootstrap"), Optional.empty());
    JobSpec spec =
        new JobSpec(
            new RankSetup("a.b", new RankProgram(settings.subject(), false), stack, 1, Map.of()),
            settings.schedule(),
            false,
            false,
            base.resolve("a.b"),
            Optional.empty(),
            new AtomicInteger(),
            new CleanRun());
    facts =
        new JobRun(spec, new Lease(List.copyOf(nodes), givenBack::add), clock, line -> {})
            .run(body);
    return Judge.judge(facts);
  }

  private void assertEnds(Outcome end, Verdict verdict, String... words) {
    assertThat(end.verdict()).as(end.message(facts.notes())).isEqualTo(verdict);
    Stream.of(words).forEach(word -> assertThat(end.message(facts.notes())).contains(word));
  }

  private void assertFails(Outcome end, FailureKind kind, String... words) {
    assertEnds(end, Verdict.FAILED, words);
    assertThat(end.failures().get(0).failure().kind()).isEqualTo(kind);
  }

  @Test
  void ranksStartOnFirstNeedAndAreGoneBeforeTheirNodesGoBack() {
    assertEnds(
        run(
            job -> {
              job.rank(1).process().setVariable("A", "b");
              assertThat(nodes.get(0).programs()).isEmpty();
              job.ranks().barrier();
            }),
        Verdict.PASSED);

    assertThat(nodes.get(1).programs())
        .singleElement()
        .satisfies(
            program ->
                assertThat(program.environment())
                    .containsEntry("A", "b")
                    .containsEntry("COMMS_RANK", "1")
                    .containsKey("COMMS_OUTPUT_DIR"));
    assertThat(nodes).allSatisfy(node -> assertThat(node.resets()).isEqualTo(1));
    assertThat(nodes).flatExtracting(ScriptedNode::programs).noneMatch(Program::isAlive);
    assertThat(givenBack).containsExactly(true);
  }

  @Test
  void nodesAreNotUsedAgainIfTheyCouldNotBeCleanedAndAFailureBeforeThatStays() {
    script.put("barrier", (program, request) -> program.answer(request, "error no"));
    nodes.get(0).failResets("nft failed");

    Outcome end = run(job -> job.ranks().barrier());

    assertFails(end, FailureKind.REFUSAL, "nft failed");
    assertThat(end.errors()).hasSize(1);
    assertThat(givenBack).containsExactly(false);
  }

  @Test
  void aFatalSignalAtTheExitFails() {
    script.put("quit", (program, request) -> program.exit(SIGABRT));
    assertFails(
        run(job -> job.ranks().barrier()),
        FailureKind.CRASH,
        "rank 0 crashed with SIGABRT at its exit");
  }

  @Test
  void aBadStatusAtTheExitFailsAndSoDoesNoExit() {
    script.put("quit", (program, request) -> program.exit(3 << 8));
    assertFails(
        run(job -> job.ranks().barrier()), FailureKind.EXIT, "exited with status 3 after `quit`");

    script.put("quit", (program, request) -> {});
    assertFails(run(job -> job.ranks().barrier()), FailureKind.HANG, "did not exit on `quit`");
  }

  @Test
  void aRankInAJobMayGiveUpWhenItsPeerQuits() {
    script.put(
        "quit",
        (program, request) ->
            program.exit(program.environment().get("COMMS_RANK").equals("1") ? 1 << 8 : 0));

    assertEnds(run(job -> job.ranks().join(job.rank(0).root())), Verdict.PASSED);
    assertFails(run(job -> job.ranks().leave()), FailureKind.EXIT, "rank 1");
  }

  @Test
  void exitsWithOtherLastWordsAreOtherFindingsAndNumbersDoNotCount() {
    List<String> ids =
        Stream.of("short read of 3 from 10.0.0.2", "short read of 5 from 10.0.0.7", "no memory")
            .map(
                words -> {
                  script.put(
                      "barrier",
                      (program, request) -> {
                        program.print(words + "\n");
                        program.exit(1 << 8);
                      });
                  return run(job -> job.rank(0).beginBarrier().await())
                      .failures()
                      .get(0)
                      .failure()
                      .findingId();
                })
            .toList();

    assertThat(ids.get(0)).startsWith("exit-").isEqualTo(ids.get(1)).isNotEqualTo(ids.get(2));
  }

  @Test
  void aCollectiveThatIsNeverAwaitedIsAwaitedAtTheEndAndALoneRequestIsNamed() {
    script.put("barrier", (program, request) -> {});
    assertFails(run(job -> job.ranks().beginBarrier()), FailureKind.HANG, "`barrier`");
    assertEnds(
        run(job -> job.rank(0).beginBarrier()), Verdict.PASSED, "left `barrier` of rank 0 open");

    script.put("barrier", (program, request) -> program.answer(request, "error no"));
    assertFails(run(job -> job.ranks().beginBarrier()), FailureKind.REFUSAL, "an error: no");
    assertEnds(run(job -> job.ranks().beginBarrier().forEach(Call::succeeds)), Verdict.PASSED);
    assertThat(facts.notes()).isEmpty();
  }

  @Test
  void aSanitizersReportFailsAlsoWithAGoodStatus() {
    script.put(
        "leave",
        (program, request) ->
            program.answer(request, "ok\nring.c:7:3: runtime error: shift exponent 40"));
    assertFails(
        run(job -> job.ranks().leave()),
        FailureKind.SANITIZER,
        "ranks 0 and 1",
        "ring.c:7:3: runtime error: shift exponent 40");
  }

  @Test
  void aDeathComesBeforeWhatItsPeersDidNext() {
    script.put(
        "barrier",
        (program, request) -> {
          program.answer(request, "error peer has gone");
          CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS)
              .execute(() -> nodes.get(1).programs().get(0).exit(11));
        });
    assertFails(
        run(job -> job.rank(0).beginBarrier().await()),
        FailureKind.CRASH,
        "rank 1 crashed with SIGSEGV",
        "peer has gone");
  }

  @Test
  void aStacksOwnTimeoutIsReportedInItsWordsAndNoAnswerAsAHang() {
    script.put(
        "barrier",
        (program, request) ->
            CompletableFuture.delayedExecutor(TIMEOUT.toMillis() + 50, TimeUnit.MILLISECONDS)
                .execute(() -> program.answer(request, "error timed out on rank 3")));
    script.put("leave", (program, request) -> {});

    assertFails(
        run(job -> job.ranks().barrier()), FailureKind.REFUSAL, "an error: timed out on rank 3");
    assertFails(
        run(job -> job.ranks().leave()),
        FailureKind.HANG,
        "hangs: it did not answer `leave` within 0.3 s");
  }

  @Test
  void aDeclaredVerbMustBeOfferedThoughNotInEveryForm() {
    script.put("allgather", (program, request) -> program.answer(request, "unsupported"));

    assertEnds(run(job -> job.ranks().allGather(8)), Verdict.ERROR, "declares `bootstrap`");
    assertEnds(run(job -> job.ranks().allGather(0)), Verdict.UNSUPPORTED);
  }

  @Test
  void aLostHostMakesAFailureAnError() {
    script.put(
        "barrier",
        (program, request) -> {
          nodes.get(1).lose("the container was removed");
          program.answer(request, "error no route to host");
        });
    assertEnds(run(job -> job.ranks().barrier()), Verdict.ERROR, "the container was removed");
  }

  @Test
  void aRefusalAfterARankCouldNotRunIsInDoubt() {
    script.put("leave", (program, request) -> program.answer(request, "error timed out"));

    Outcome end =
        run(
            job -> {
              job.ranks().barrier();
              long until = System.nanoTime() + Duration.ofSeconds(1).toNanos();
              nodes.get(1).programs().get(0).setStopped(true);
              job.happensWithin(
                  "its end", Duration.ofMinutes(1), () -> System.nanoTime() - until > 0);
              nodes.get(1).programs().get(0).setStopped(false);
              job.ranks().leave();
            });

    assertEnds(end, Verdict.ERROR, "no verdict", "could not run", "timed out");
    assertThat(end.inDoubt()).hasSize(1);
  }

  @Test
  void aSweepGoesOnWithNewProcessesAndReportsEveryBadStepTheWorstFirst() {
    script.put("barrier", (program, request) -> program.answer(request, "error no"));
    script.put("leave", (program, request) -> program.exit(SIGABRT));
    List<Boolean> passed = new ArrayList<>();

    Outcome end =
        run(
            job -> {
              passed.add(job.step("at step 1", job.ranks()::barrier));
              passed.add(job.step("at step 2", () -> job.rank(0).root()));
              passed.add(job.step("at step 3", job.ranks()::leave));
            });

    assertThat(passed).containsExactly(false, true, false);
    assertFails(end, FailureKind.CRASH, "at step 1", "at step 3");
    assertThat(end.failures()).hasSize(2);
    assertThat(nodes.get(0).programs()).hasSize(2);
  }

  @Test
  void anAllGatherThatNoLineCouldHoldIsRefusedByName() {
    assertEnds(
        run(job -> job.ranks().allGather(64 << 20)),
        Verdict.ERROR,
        "an allGather of 2 slices of 64 MiB");
  }

  @Test
  void aLeakCheckOfDeadRanksIsAnErrorAndOneOfRestartedRanksSaysSo() {
    assertEnds(
        run(job -> job.ranks(0).leaks().assertNoneAfter("a kill", job.rank(0).process()::kill)),
        Verdict.ERROR,
        "nothing to count");
    assertEnds(
        run(
            job ->
                job.ranks(0).leaks().assertNoneAfter("a restart", job.rank(0).process()::restart)),
        Verdict.PASSED,
        "rank 0 was restarted");
  }
}
