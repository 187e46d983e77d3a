package io.github.commskit.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.evidence.Note;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.ScriptedNode;
import io.github.commskit.internal.process.JobClock;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.RankLog;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.settings.Secrets;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolClientTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private final KitClock clock = KitClock.start();
  private final ScriptedNode node = new ScriptedNode((program, request) -> {});
  private JobMonitor monitor;
  private Timeline timeline;
  private RankLog log;
  private ProtocolClient client;
  private ScriptedNode.Program program;

  @BeforeEach
  void start(@TempDir Path evidence) {
    Secrets secrets = new Secrets(List.of("hunter22"));
    timeline = new Timeline(evidence.resolve("transcript"), secrets);
    log = new RankLog(2, evidence.resolve("log"), timeline, secrets);
    monitor = new JobMonitor(new JobClock(clock, new Timing(LIMIT, LIMIT), false), timeline);
    SupervisedProcess process = new SupervisedProcess(2, "rank 2", node, log, monitor);
    client = new ProtocolClient(process, monitor);
    process.start(new Launch(List.of("rank"), Map.of(), evidence), client);
    program = node.programs().get(0);
    assertThat(client.awaitHello(client.sendHello(LIMIT)).name()).isEqualTo("scripted");
  }

  @AfterEach
  void close() throws IOException {
    log.close();
    timeline.close();
    clock.close();
  }

  private Exchange send(String verb) {
    return client.send(client.request(verb, Fields.NONE), LIMIT, false);
  }

  @Test
  void findsAnAnswerThatComesInPiecesAmongOtherOutput() {
    Exchange barrier = send("barrier");
    program.print("token hunter22\nnoise @com");
    assertThat(barrier.answer()).isEmpty();

    program.print("ms 2 ok\r\n");

    assertThat(barrier.answer().orElseThrow().status()).isEqualTo(Status.OK);
    assertThat(log.lastLines()).containsExactly("token <secret>", "noise ");
    assertThat(timeline.since(0))
        .extracting(Event::kind)
        .endsWith(Event.Kind.REQUEST, Event.Kind.ANSWER);
  }

  @Test
  void takesAnAbortBesideAnOpenRequestAndNothingElse() {
    Exchange join = send("join");
    assertThatThrownBy(() -> send("barrier")).hasMessageContaining("still has a request open");

    program.answer(send("abort").request(), "ok");

    assertThat(client.waitingIn()).contains(join);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 ok|has had its answer",
        "9 ok|there is no request 9",
        "2 pending|only `connect` and `accept`",
        "2 fine|is no status"
      })
  void aBreachOfTheProtocolIsAnErrorAndNoFailure(String answer, String words) {
    send("barrier");
    program.print("@comms " + answer + "\n");
    assertThatThrownBy(monitor::throwFirstFailure)
        .isInstanceOf(KitException.class)
        .hasMessageContaining(words);
  }

  @Test
  void aCrashNamesTheCallThatTheRankSaidItWasIn() {
    send("listen");
    program.print("@comms-note init took 0.7 s\n@comms-call the plugin's init\nlast words");
    program.exit(11);

    assertThatThrownBy(monitor::throwFirstFailure)
        .isInstanceOfSatisfying(
            StackFailure.class, failure -> assertThat(failure.kind()).isEqualTo(FailureKind.CRASH))
        .hasMessageContainingAll(
            "rank 2 crashed with SIGSEGV in the plugin's init, during `listen`", "last words");
    assertThat(timeline.notes()).containsExactly(new Note("rank 2: init took 0.7 s", false));
  }

  @Test
  void anExitThatWasAskedForIsNoFailure() {
    client.quit();
    program.exit(0);
    assertThat(monitor.firstFailure()).isEmpty();
  }
}
