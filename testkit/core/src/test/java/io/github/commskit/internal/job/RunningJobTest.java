package io.github.commskit.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.ProtocolBreach;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.ScenarioRecord;
import io.github.commskit.internal.node.ScriptedNode;
import io.github.commskit.internal.node.ScriptedNode.Program;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReplies;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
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
class RunningJobTest {
  private static final Duration TIMEOUT = Duration.ofMillis(300);
  private static final int SIGABRT = 6;

  @TempDir Path base;
  private final KitClock clock = KitClock.start();
  private final Map<String, BiConsumer<Program, Request>> script = new HashMap<>();
  private final List<ScriptedNode> nodes =
      Stream.generate(() -> new ScriptedNode(this::obey)).limit(2).toList();
  private final List<Boolean> givenBack = new ArrayList<>();
  private ScenarioRecord record;
  private boolean onTimers;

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

  /** Runs the body as the JUnit extension does, and gives what the scenario ends with, or null. */
  private Throwable run(Consumer<Job> body) {
    Settings settings =
        SettingsReader.read(
            Map.of(
                "comms.baseDirectory",
                base.toString(),
                "comms.command",
                "rank",
                "comms.seed",
                "1",
                "comms.timeout",
                String.valueOf(TIMEOUT.toMillis() / 1000.0)),
            Map.of());
    DeclaredStack stack =
        new DeclaredStack(HelloReplies.of("stack=scripted can=bootstrap"), Optional.empty());
    JobPlan plan =
        new JobPlan(
            "a.b",
            stack,
            Map.of(),
            onTimers,
            new RankProgram(settings),
            base.resolve("a.b"),
            Optional.empty(),
            new AtomicInteger(),
            new CleanRun());
    JobListener listener =
        new JobListener() {
          @Override
          public void progress(String line) {}

          @Override
          public void ended(ScenarioRecord ended) {
            record = ended;
          }
        };
    try (RunningJob job =
        new RunningJob(plan, new Lease(List.copyOf(nodes), givenBack::add), clock, listener)) {
      Throwable thrown =
          Optional.ofNullable(catchThrowable(() -> body.accept(job)))
              .map(job::explain)
              .orElse(null);
      return Optional.ofNullable(catchThrowable(job::finish)).orElse(thrown);
    }
  }

  private void assertFails(Throwable end, FailureKind kind, String... words) {
    assertThat(end)
        .isInstanceOfSatisfying(
            StackFailure.class, failure -> assertThat(failure.kind()).isEqualTo(kind))
        .hasMessageContainingAll(words);
    assertThat(record.failures().get(0).kind()).isEqualTo(kind);
  }

  @Test
  void ranksStartOnFirstNeedAndAreGoneBeforeTheirNodesGoBack() {
    assertThat(
            run(
                job -> {
                  job.rank(1).process().setVariable("A", "b");
                  assertThat(nodes.get(0).programs()).isEmpty();
                  job.ranks().barrier();
                }))
        .isNull();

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
  void nodesAreNotUsedAgainAfterAFaultThatCouldNotBeUndone() {
    Runnable failing =
        () -> {
          throw new KitException("nft failed");
        };
    assertThat(run(job -> ((RunningJob) job).faults().cleanUpOnClose(failing)))
        .isInstanceOf(KitException.class)
        .hasMessage("nft failed");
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
  void anotherBadStatusIsAWarning() {
    script.put("quit", (program, request) -> program.exit(3 << 8));
    assertThat(run(job -> job.ranks().barrier())).isNull();
    assertThat(record.notes()).contains("warning: rank 1 exited with status 3 after `quit`");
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

    assertThat(run(job -> job.ranks().allGather(8)))
        .isInstanceOf(ProtocolBreach.class)
        .hasMessageContaining("declares `bootstrap`");
    assertThat(run(job -> job.ranks().allGather(0))).isInstanceOf(Unsupported.class);
  }

  @Test
  void aLostHostMakesAFailureAnError() {
    script.put(
        "barrier",
        (program, request) -> {
          nodes.get(1).lose("the container was removed");
          program.answer(request, "error no route to host");
        });
    assertThat(run(job -> job.ranks().barrier()))
        .isInstanceOf(KitException.class)
        .hasMessage("the container was removed");
    assertThat(record.failures()).isEmpty();
  }

  /** Rank 1 is stopped from outside, and the stack is then found with wrong data. */
  private Throwable wrongDataAfterStalls(int stalls, Duration each) {
    onTimers = true;
    return run(
        job -> {
          job.ranks().barrier();
          List<Program> programs = nodes.get(1).programs();
          for (int stall = 0; stall < stalls; stall++) {
            long end = System.nanoTime() + each.toNanos();
            programs.get(programs.size() - 1).setStopped(true);
            job.happensWithin("its end", Duration.ofMinutes(1), () -> System.nanoTime() - end > 0);
            programs.get(programs.size() - 1).setStopped(false);
            job.ranks().barrier();
          }
          throw new StackFailure(FailureKind.WRONG_DATA, "rank 1 is reported dead");
        });
  }

  @Test
  void aStackOnTimersLosesItsVerdictToOneLongStallAndNotToManyShortOnes() {
    assertFails(wrongDataAfterStalls(5, Duration.ofMillis(1100)), FailureKind.WRONG_DATA, "dead");
    assertThat(wrongDataAfterStalls(1, Duration.ofMillis(3200)))
        .isInstanceOf(KitException.class)
        .hasMessageContainingAll("no verdict", "the ranks could not run");
  }

  @Test
  void aSweepGoesOnWithNewProcessesAndReportsEveryBadStepTheWorstFirst() {
    script.put("barrier", (program, request) -> program.answer(request, "error no"));
    script.put("leave", (program, request) -> program.exit(SIGABRT));
    List<Boolean> passed = new ArrayList<>();

    Throwable end =
        run(
            job -> {
              passed.add(job.step("at step 1", job.ranks()::barrier));
              passed.add(job.step("at step 2", () -> job.rank(0).root()));
              passed.add(job.step("at step 3", job.ranks()::leave));
            });

    assertThat(passed).containsExactly(false, true, false);
    assertFails(end, FailureKind.CRASH, "at step 1", "at step 3");
    assertThat(record.failures()).hasSize(2);
    assertThat(nodes.get(0).programs()).hasSize(2);
  }

  @Test
  void anAllGatherThatNoLineCouldHoldIsRefusedByName() {
    assertThat(run(job -> job.ranks().allGather(64 << 20)))
        .isInstanceOf(KitException.class)
        .hasMessageContaining("an allGather of 2 slices of 64 MiB");
  }

  @Test
  void aLeakCheckOfDeadRanksIsAnErrorAndOneOfRestartedRanksSaysSo() {
    assertThat(
            run(job -> job.ranks(0).leaks().assertNoneAfter("a kill", job.rank(0).process()::kill)))
        .isInstanceOf(KitException.class)
        .hasMessageContaining("nothing to count");
    assertThat(
            run(
                job ->
                    job.ranks(0)
                        .leaks()
                        .assertNoneAfter("a restart", job.rank(0).process()::restart)))
        .isNull();
    assertThat(record.notes()).singleElement().asString().contains("rank 0 was restarted");
  }

  @Test
  void leavingOutOneChoiceChangesNoOther() {
    Seeds all = new Seeds(1, "a.b");
    all.payload(8);
    all.next("a stray").nextLong();

    assertThat(all.payload(16))
        .isEqualTo(new Seeds(1, "a.b").payload(16))
        .isNotEqualTo(all.payload(16));
  }
}
