package io.github.commskit.internal.outcome;

import static io.github.commskit.internal.outcome.SomeFacts.BUSY;
import static io.github.commskit.internal.outcome.SomeFacts.STOPPED;
import static io.github.commskit.internal.outcome.SomeFacts.TROUBLE;
import static io.github.commskit.internal.outcome.SomeFacts.any;
import static io.github.commskit.internal.outcome.SomeFacts.anyFacts;
import static io.github.commskit.internal.outcome.SomeFacts.anyFailure;
import static io.github.commskit.internal.outcome.SomeFacts.ended;
import static io.github.commskit.internal.outcome.SomeFacts.failed;
import static io.github.commskit.internal.outcome.SomeFacts.forAllSeeds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class JudgeTest {
  private static final Fact CRASH = failed(FailureKind.CRASH, "accept");
  private static final Fact SLOW_HANG = failed(FailureKind.HANG, "accept", BUSY);

  private static Fact alone(Fact... facts) {
    return new Fact.RunAlone(Facts.of(facts));
  }

  private static List<String> findings(Facts facts) {
    return Judge.judge(facts).failures().stream().map(each -> each.failure().findingId()).toList();
  }

  @Test
  void theManualsTableIsTrue() throws IOException {
    Map<String, Facts> cases =
        Map.of(
            "The stack misbehaves.", Facts.of(CRASH),
            "It misbehaves, and then the kit breaks.", Facts.of(CRASH, TROUBLE),
            "It misbehaves, and a later step cannot run.", Facts.of(CRASH, ended(Reason.MACHINE)),
            "The kit breaks, and then the stack seems to misbehave.", Facts.of(TROUBLE, CRASH),
            "It crashes while its ranks are short of a core.",
                Facts.of(failed(FailureKind.CRASH, "accept", STOPPED)),
            "It times out while they are, and again in a run alone.",
                Facts.of(SLOW_HANG, alone(SLOW_HANG)),
            "The same, and the run alone passes.", Facts.of(SLOW_HANG, alone()),
            "The same, and the ranks stand still in the run alone too.",
                Facts.of(SLOW_HANG, alone(failed(FailureKind.HANG, "accept", STOPPED))));

    assertThat(ManualTable.of("verdicts.md", "What happens"))
        .containsOnlyKeys(cases.keySet())
        .allSatisfy(
            (what, cells) ->
                assertThat(cells)
                    .as(what)
                    .containsExactly(Text.word(Judge.judge(cases.get(what)).verdict())));
  }

  @Test
  void wrongDataIsInDoubtOnlyWhereTheStackRunsOnTimers() {
    Fact.Failed wrong = failed(FailureKind.WRONG_DATA, "status", BUSY);

    assertThat(Judge.judge(Facts.of(wrong)).verdict()).isEqualTo(Verdict.FAILED);
    assertThat(
            Judge.judge(Facts.of(new Fact.Failed(wrong.failure(), BUSY, true, wrong.origin())))
                .inDoubt())
        .containsExactly(wrong.failure());
  }

  @Test
  void aRunAloneConfirmsOnlyWhatItShowsAgain() {
    Outcome outcome = Judge.judge(Facts.of(CRASH, SLOW_HANG, alone(CRASH)));

    assertThat(outcome.failures()).containsExactly((Fact.Failed) CRASH);
    assertThat(outcome.errors()).hasSize(1);
    assertThat(findings(Facts.of(SLOW_HANG, alone(failed(FailureKind.REFUSAL, "join", BUSY)))))
        .isEmpty();
  }

  @Test
  void nothingThatHappensLaterRemovesAFinding() {
    forAllSeeds(
        random -> {
          Facts facts = anyFacts(random);
          assertThat(findings(facts.plus(any(random)))).containsAll(findings(facts));
        });
  }

  @Test
  void noFailureEndsAsAPassOrAsNotChecked() {
    forAllSeeds(
        random ->
            assertThat(
                    Judge.judge(anyFacts(random).plus(anyFailure(random)).plus(any(random)))
                        .verdict())
                .isIn(Verdict.FAILED, Verdict.ERROR));
  }

  @Test
  void troubleIsAlwaysKeptAndWhatFollowsItAccusesNobody() {
    forAllSeeds(
        random -> {
          Facts broken = anyFacts(random).plus(TROUBLE);
          Facts later = broken.plus(anyFailure(random));

          assertThat(Judge.judge(later).errors()).contains((Fact.Trouble) TROUBLE);
          assertThat(findings(later)).isEqualTo(findings(broken));
        });
  }

  @Test
  void aStandstillInsideALoopExcusesATimerButNoHang() {
    Fact hang = failed(FailureKind.HANG, "accept", SomeFacts.STOPPED_IN_A_LOOP);
    Fact refusal = failed(FailureKind.REFUSAL, "accept", SomeFacts.STOPPED_IN_A_LOOP);

    assertThat(Judge.judge(Facts.of(hang, alone(hang))).verdict()).isEqualTo(Verdict.FAILED);
    assertThat(Judge.judge(Facts.of(refusal, alone(refusal))).verdict()).isEqualTo(Verdict.ERROR);
  }

  @Test
  void aRankThatOnlyEverStoodStillIsNeverAccusedOfATimeout() {
    forAllSeeds(
        random -> {
          Supplier<Fact> starved =
              () ->
                  failed(
                      SomeFacts.pick(
                          random, List.of(FailureKind.HANG, FailureKind.REFUSAL, FailureKind.EXIT)),
                      "accept",
                      STOPPED);

          assertThat(
                  Judge.judge(Facts.of(starved.get(), starved.get(), alone(starved.get())))
                      .verdict())
              .isEqualTo(Verdict.ERROR);
        });
  }

  @Test
  void theWorstFailureLeads() {
    forAllSeeds(
        random ->
            assertThat(Judge.judge(anyFacts(random)).failures())
                .extracting(each -> each.failure().kind())
                .isSortedAccordingTo(Failure.WORST_FIRST));
  }
}
