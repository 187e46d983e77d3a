package io.github.commskit.internal.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.ScriptedNode;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.settings.Secrets;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.protocol.Fields;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What counts against ranks that answer {@code barrier} at once, and {@code join} never. */
class JobClockTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration TWO_SECONDS = Duration.ofSeconds(2);
  private static final Secrets NO_SECRETS = new Secrets(List.of());

  @TempDir Path evidence;
  private final KitClock kit = KitClock.start();
  private final ScriptedNode node =
      new ScriptedNode(
          (program, request) -> {
            if (request.verb().equals("barrier")) {
              program.answer(request, "ok");
            }
          });
  private final JobClock clock = new JobClock(kit, new Timing(LIMIT, SECOND), true);
  private final List<RankLog> logs = new ArrayList<>();
  private Timeline timeline;
  private JobMonitor monitor;
  private ProtocolClient slow;
  private ProtocolClient quick;

  @BeforeEach
  void start() {
    timeline = new Timeline(evidence.resolve("transcript"), NO_SECRETS);
    monitor = new JobMonitor(clock, timeline);
    slow = startRank();
    quick = startRank();
  }

  @AfterEach
  void close() throws IOException {
    for (RankLog log : logs) {
      log.close();
    }
    timeline.close();
    kit.close();
  }

  private ProtocolClient startRank() {
    int rank = logs.size();
    logs.add(new RankLog(rank, evidence.resolve("log" + rank), timeline, NO_SECRETS));
    SupervisedProcess process =
        new SupervisedProcess(rank, "rank " + rank, node, logs.get(rank), monitor);
    ProtocolClient client = new ProtocolClient(process, monitor);
    process.start(new Launch(List.of("rank"), Map.of(), evidence), client);
    client.awaitHello(client.sendHello(LIMIT));
    return client;
  }

  private static Exchange send(ProtocolClient client, String verb) {
    return client.send(client.request(verb, Fields.NONE), LIMIT, false);
  }

  private void askTheQuickRank() {
    Exchange barrier = send(quick, "barrier");
    monitor.await("barrier", LIMIT, () -> barrier.answer().isPresent());
  }

  private void stopTheSlowRank(boolean stopped) {
    node.programs().get(0).setStopped(stopped);
  }

  private static void repeatFor(Duration wallTime, Runnable action) {
    long end = System.nanoTime() + wallTime.toNanos();
    while (System.nanoTime() - end < 0) {
      action.run();
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  private void look() {
    clock.look(monitor.processes());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOpenRequestIsNotChargedForAStallWhileOthersFollowQuickly(boolean withRestarts) {
    stopTheSlowRank(true);
    Exchange join = send(slow, "join");

    repeatFor(
        TWO_SECONDS,
        () -> {
          if (withRestarts) {
            quick.process().kill();
            quick = startRank();
          }
          askTheQuickRank();
        });

    assertThat(join.age()).isLessThan(SECOND);
  }

  @Test
  void aWaitWhoseConditionSendsRequestsOutlastsAStallAndThenEnds() {
    stopTheSlowRank(true);
    long start = System.nanoTime();

    monitor.poll(
        "nothing",
        SECOND,
        Duration.ofMillis(20),
        () -> {
          stopTheSlowRank(System.nanoTime() - start < TWO_SECONDS.toNanos());
          askTheQuickRank();
          return false;
        });

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isBetween(TWO_SECONDS, LIMIT);
  }

  @Test
  @Timeout(30)
  void anEndlessStallIsAnErrorAlsoWhenWaitsWithinTheConditionTakeAllLooks() {
    stopTheSlowRank(true);
    look();
    Duration limit = Duration.ofMillis(150);

    assertThatThrownBy(
            () ->
                monitor.poll(
                    "the outer wait",
                    limit,
                    Duration.ZERO,
                    () -> {
                      long before = clock.stalledNanos();
                      monitor.poll("a look", LIMIT, LIMIT, () -> clock.stalledNanos() != before);
                      return false;
                    }))
        .isInstanceOf(KitException.class)
        .hasMessageContainingAll("the ranks could not run", "the outer wait");
  }

  @Test
  void shortStallsAddUpToADelayAndNotToAStandstill() {
    for (int stall = 0; stall < 4; stall++) {
      stopTheSlowRank(true);
      repeatFor(Duration.ofMillis(300), this::look);
      stopTheSlowRank(false);
      look();
    }

    assertThat(clock.delay().longest()).isPositive().isLessThan(clock.delay().total().dividedBy(2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStandstillInAnEndlessLoopIsNoCauseOfIt(boolean loops) {
    JobClock hasty = new JobClock(kit, new Timing(SECOND, SECOND), false);
    Runnable look = () -> hasty.look(monitor.processes());
    if (loops) {
      node.programs().get(0).compute();
    }
    hasty.expectWork(slow.process());
    stopTheSlowRank(true);
    repeatFor(Duration.ofMillis(300), look);
    stopTheSlowRank(false);
    look.run();
    assertThat(hasty.delay().longestOutsideALoop()).isPositive();

    repeatFor(SECOND, look);

    assertThat(hasty.delay().longest()).isPositive();
    assertThat(hasty.delay().longestOutsideALoop().isZero()).isEqualTo(loops);
  }

  @Test
  void anAgentThatDoesNotAnswerIsAStandstill() {
    node.programs().get(0).setAgentDelay(Duration.ofMillis(1100));

    look();

    assertThat(clock.delay().longest()).isGreaterThan(SECOND);
  }

  @Test
  void aDelayWhileRanksStartLeavesNoDoubt() {
    stopTheSlowRank(true);
    clock.withNoTimers(() -> repeatFor(Duration.ofMillis(300), this::look));
    stopTheSlowRank(false);

    assertThat(clock.stalledNanos()).isPositive();
    assertThat(monitor.delay().total()).isZero();
  }
}
