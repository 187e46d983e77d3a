package io.github.commskit.internal.leak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeakRulesTest {
  private final SimulatedRank rank = new SimulatedRank();

  @Test
  void aSocketThatClosesLateNeverMakesUpForANewOne() {
    Resource late = rank.socket("CLOSE_WAIT");
    rank.round(() -> rank.socket("CLOSE_WAIT"));
    rank.timeoutPasses(List.of(late));
    assertThat(rank.judge().kept().totals()).isEqualTo("1 socket");

    rank.round(() -> {});
    assertThat(rank.judge().kept().totals()).isEqualTo("1 socket");
    assertThat(rank.judge().mayBeReplaced()).isFalse();
  }

  @Test
  void whatTheControlMakesIsAnAllowanceOnlyOnceItHasLasted() {
    List<Resource> late = new ArrayList<>();
    rank.control(
        () -> {
          late.add(rank.socket("CLOSE_WAIT"));
          rank.socket("LISTEN");
        });
    rank.round(
        () -> {
          rank.socket("CLOSE_WAIT");
          rank.socket("LISTEN");
        });
    assertThat(rank.judge().kept().totals()).isEqualTo("2 sockets");

    rank.timeoutPasses(late);
    assertThat(rank.judge().kept().varieties()).containsExactly("CLOSE_WAIT");
    assertThat(rank.judge().allowed().varieties()).containsExactly("LISTEN");
  }

  @Test
  void onlyAListenerCanReplaceAListenerAndOnlyIfItIsReplacedInTurn() {
    Resource first = rank.socket("LISTEN");
    List<Resource> second = new ArrayList<>();
    rank.round(() -> second.add(rank.socket("LISTEN")));
    rank.timeoutPasses(List.of(first));
    assertThat(rank.judge().mayBeReplaced()).isTrue();

    rank.round(() -> rank.socket("LISTEN"));
    rank.close(second.get(0));
    assertThat(rank.judge().kept().isEmpty()).isTrue();
    assertThat(rank.judge().replacing().totals()).isEqualTo("1 socket");

    rank.socket("CLOSE_WAIT");
    assertThat(rank.judge().kept().varieties()).containsExactly("CLOSE_WAIT");
  }

  private Resources socket(String variety, String detail) {
    Resource some = rank.socket(variety);
    return new Resources(
        List.of(new Resource(some.kind(), some.identity(), variety, detail, some.handle())));
  }

  @Test
  void aResetConnectionStandsForAClosedOneOnlyIfNothingElseExplainsIt() {
    Resources none = Resources.NONE;
    Resources closed = socket("tcp CLOSE_WAIT", "tcp");
    Resources reset = socket("SOCKET", Resource.UNCONNECTED);
    Resources spare = socket("SOCKET", Resource.UNCONNECTED);
    Resources others = socket("tcp LISTEN", "tcp").plus(socket("SOCKET", "NETLINK socket"));

    assertThat(LeakRules.endedTheOtherWay(closed, none, none, reset.plus(others))).isEqualTo(reset);
    assertThat(LeakRules.endedTheOtherWay(reset, none, none, closed)).isEqualTo(closed);
    assertThat(LeakRules.endedTheOtherWay(closed, none, none, reset.plus(closed))).isEqualTo(none);
    assertThat(LeakRules.endedTheOtherWay(closed, spare, none, reset)).isEqualTo(none);
    assertThat(LeakRules.endedTheOtherWay(closed, none, spare, reset)).isEqualTo(none);
    assertThat(LeakRules.endedTheOtherWay(others, none, none, reset)).isEqualTo(none);
  }

  @Test
  void aLostListenerGivesALeakedConnectionNoSecondChance() {
    Resource listener = rank.socket("LISTEN");
    rank.round(() -> rank.socket("CLOSE_WAIT"));
    rank.close(listener);

    assertThat(rank.judge().mayBeReplaced()).isFalse();
  }

  @Test
  void aThreadThatStartsOnceIsReportedAndOneInEverySecondRoundIsALeak() {
    rank.round(rank::thread);
    assertThat(rank.judge().growing()).isTrue();
    rank.round(() -> {});
    rank.round(() -> {});
    assertThat(rank.judge().growing()).isFalse();
    assertThat(rank.judge().kept().isEmpty()).isTrue();
    assertThat(rank.judge().unproven().totals()).isEqualTo("1 thread");

    rank.round(rank::thread);
    rank.round(() -> {});
    assertThat(rank.judge().growing()).isTrue();
    rank.round(rank::thread);
    assertThat(rank.judge().kept().totals()).isEqualTo("1 thread");
  }

  @Test
  void aRestartedProcessMayHoldWhatTheOldOneDidAndNoMore() {
    rank.socket("LISTEN");
    rank.round(
        () -> {
          rank.restart();
          rank.thread();
          rank.socket("LISTEN");
        });
    assertThat(rank.judge().kept().isEmpty()).isTrue();

    rank.socket("ESTABLISHED");
    assertThat(rank.judge().kept().varieties()).containsExactly("ESTABLISHED");
  }

  @Test
  void aSocketThatComesAfterTheCheckIsALateLeakUnlessCleanRunsLeaveItsLike() {
    rank.socket("LISTEN");
    rank.round(() -> {});
    ResourceSnapshot atCheck = rank.snapshot();
    rank.socket("LISTEN");
    rank.socket("CLOSE_WAIT");
    rank.thread();

    assertThat(LeakRules.lateLeak(rank.history(), atCheck, rank.snapshot(), false).totals())
        .isEqualTo("2 sockets");
    assertThat(LeakRules.lateLeak(rank.history(), atCheck, rank.snapshot(), true).varieties())
        .containsExactly("CLOSE_WAIT");
  }

  @Test
  void anEventDescriptorThatTakesTwoNumbersInTurnIsNoLeak() {
    List<Resource> numbers =
        List.of(
            rank.open(Resource.Kind.EVENT_DESCRIPTOR, "event"),
            rank.open(Resource.Kind.EVENT_DESCRIPTOR, "event"));
    rank.close(numbers.get(1));
    for (int round = 0; round < LeakRules.MOST_ROUNDS; round++) {
      int old = round % 2;
      rank.round(
          () -> {
            rank.reopen(numbers.get(1 - old));
            rank.close(numbers.get(old));
          });
      assertThat(rank.judge().kept().isEmpty()).isTrue();
    }
  }
}
