package io.github.commskit.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.PlanParser;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the model demands of a stack that answers as each test says. */
class ModelTest {
  private static final String JOINED = "ranks 3; 0 root as a; all join; ";
  private static final String LINKED =
      "ranks 2; 1 listen as l; 0 connect l as o &; 1 accept l as i; ";

  /** The last step is the one in question, and all before it have had their ideal answers. */
  private record Asked(Model model, Request request) {
    static Asked of(String lines) {
      Plan plan = new PlanParser("", lines.replace(';', '\n')).parse(3);
      DryRun run = new DryRun(plan.setup(), DryRun.stackThatOffersAll());
      List<Step> steps = plan.steps();
      steps
          .subList(0, steps.size() - 1)
          .forEach(step -> assertThat(run.take(step)).as("%s", step).isEmpty());
      run.take(Step.of(List.of(), Verb.SLEEP, Arguments.NONE.with("MS", 1), false));
      Step last = steps.get(steps.size() - 1);
      return new Asked(run.model(), run.model().begin(last.ranks().get(0), last));
    }

    String demands() {
      return (model.isDue(request) ? "due" : "may wait")
          + (model.mayFail(request) ? ", may fail" : "")
          + (request.hasAllItNeeds.getAsBoolean() ? "" : ", too early");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JOINED 0 barrier                                            | may wait, too early
          JOINED 1,2 barrier; 0 barrier                               | due
          JOINED 0 send to 1                                          | due
          JOINED 0 send to 1 size 5000                                | may wait
          JOINED 0 recv from 1                                        | may wait, too early
          JOINED 1 send to 0 tag 1; 0 recv from 1                     | may wait, too early
          JOINED 1 send to 0; 0 recv from 1                           | due
          JOINED 1 send to 0; 0 recv from 1 size 8                    | may wait, may fail
          JOINED 2 freeze; 0 send to 1                                | may wait
          JOINED 2 freeze; 2 undo; 0 send to 1                        | due
          JOINED 2 fail accept; 2 undo; 0 send to 1                   | may wait, may fail
          JOINED 1 stray junk; 1 shorten to 3; 0 send to 1            | due
          JOINED 1 shorten to 3; 0 send to 1 size 4000                | may wait, may fail
          JOINED 2 kill; 0 send to 1                                  | may wait, may fail
          JOINED 2 kill; 0 barrier; 0 abort                           | due
          JOINED 0 hold send; 0 barrier; 0 abort                      | may wait
          JOINED 2 leave; 0 send to 1                                 | may wait, may fail
          JOINED 0 leave                                              | may wait
          JOINED 1,2 leave; 0 leave                                   | due
          JOINED 1 send to 0; 1,2 leave; 0 leave                      | due, may fail
          JOINED 2 kill; 0,1 leave; 2 restart; 0 root as b; 1,2 join; 0 join | due
          ranks 4; 0 root as a of 0,1; 0,1 join; 2 root as b of 2,3; 3 kill; 0 send to 1 | due
          JOINED 1 exchange from 0 to 2; 0 exchange to 1              | may wait
          JOINED 1 exchange from 0; 0 exchange to 1                   | due
          LINKED 0 write o                                            | may wait
          LINKED 0 shorten to 3; 0 write-batch o                      | may wait, may fail
          LINKED 1 read i                                             | may wait, too early
          LINKED 1 close l; 0 write o; 1 read i                       | due
          LINKED 0 kill; 1 read i                                     | due, may fail, too early
          LINKED 0 freeze; 1 close i                                  | due
          ranks 2; 1 listen as l; 1 stray junk; 1 accept l as i | may wait, may fail, too early
          ranks 2; 1 listen as l; 1 stray hello-only; 1 accept l as i | may wait, may fail
          JOINED 1 send to 0 timeout 30000; 0 recv from 1 | due
          ranks 2; 1 listen as l; 1 close l; 0 connect l as o         | may wait, may fail
          """)
  void whoMayWaitAndWhatMayFail(String lines, String demands) {
    assertThat(Asked.of(lines.replace("JOINED ", JOINED).replace("LINKED ", LINKED)).demands())
        .isEqualTo(demands);
  }

  @Test
  void noFaultExcusesTheWrongOrder() {
    Asked asked = Asked.of(JOINED + "1 send to 0; 1 send to 0; 2 kill; 0 recv from 1");
    List<Payload> sent = asked.model().jobs().find("a").orElseThrow().queue(1, 0, 0).data();

    assertThat(asked.model().judge(asked.request(), Fields.NONE.with("data", sent.get(0).bytes())))
        .isEmpty();
    assertThat(
            asked
                .model()
                .judge(asked.request(), Fields.NONE.with("data", sent.get(1).bytes()))
                .orElseThrow()
                .message())
        .contains("not first in, first out");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        JOINED + "1,2 allgather; 0 allgather",
        JOINED + "1,2 allreduce; 0 allreduce",
        JOINED + "1 exchange to 0; 0 exchange from 1",
        LINKED + "0 write o; 1 read i"
      })
  void wrongDataIsSeen(String lines) {
    Asked asked = Asked.of(lines);

    assertThat(
            asked
                .model()
                .judge(asked.request(), Fields.NONE.with("data", new byte[64]))
                .orElseThrow()
                .message())
        .contains("got wrong data");
  }

  @Test
  void aChildIsOrderedByKey() {
    Asked asked = Asked.of(JOINED + "0 split as b key 5; 1 split; 2 split as b key 1; 0 members b");

    assertThat(asked.model().judge(asked.request(), Fields.NONE.with("rank", 1).with("size", 2)))
        .isEmpty();
    assertThat(asked.model().judge(asked.request(), Fields.NONE.with("rank", 0).with("size", 2)))
        .isPresent();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ranks 2; 0 barrier                       | rank 0 is in no job
          JOINED 0 join a                          | cannot join `a` again
          JOINED 0 barrier b                       | did you mean `a`?
          JOINED 0 root as b                       | add the line `communicators`
          JOINED 0 barrier; 1 allgather            | all must make the same collective
          JOINED 0 barrier; 1 barrier among 1,2    | must first enter the `barrier`
          JOINED 0 abort; 0 barrier                | only `leave` may follow
          JOINED 0 exchange to 1; 1 exchange to 0 from 0 | needs one like it on that peer
          JOINED 2 shrink as b exclude 1; 0 shrink as c exclude 2 | must first enter the `shrink`
          JOINED 1 exchange from 0; 0 enqueue to 1 | could be matched with an `exchange`
          JOINED 0 kill; 0 leave                   | `0 restart`
          LINKED 1 write i                         | takes what `connect` has made
          LINKED 0 close o; 0 write o              | `o` is closed
          LINKED 0 finalize                        | must close `o` first
          """)
  void whatIsNotValid(String lines, String reason) {
    assertThatThrownBy(() -> Asked.of(lines.replace("JOINED ", JOINED).replace("LINKED ", LINKED)))
        .isInstanceOf(InvalidStep.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aFailedCollectiveKeepsOtherCommunicatorsWaitingUntilItsAbort() {
    Asked asked = Asked.of("communicators; " + JOINED + "0 root as b; all join b; 0 barrier a");
    Model model = asked.model();
    model.end(asked.request(), Answer.error(0, "a peer has gone"));

    assertThat(model.isDue(model.begin(0, Step.of(0, Verb.ABORT, Arguments.about("b"))))).isFalse();
  }
}
