package io.github.commskit.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.agent.Command;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RankProgressTest {
  private static final Command.Activity ASLEEP = running(Map.of());

  private static Command.Activity running(Map<Integer, Long> threads) {
    return new Command.Activity(
        false, threads, 0, 0, threads.values().stream().mapToLong(ticks -> ticks).sum(), 0);
  }

  private static List<Boolean> settled(Command.Activity... looks) {
    return settled(0, looks);
  }

  private static List<Boolean> settled(double stolen, Command.Activity... looks) {
    RankProgress progress = new RankProgress(looks[0], 1);
    return Arrays.stream(looks).map(look -> progress.hasSettled(look, stolen)).toList();
  }

  @Test
  void aRankThatSleepsHasSettledOnlyOnceItHasItsRequest() {
    Command.Activity unasked = new Command.Activity(true, Map.of(), 0, 0, 0, 0);
    assertThat(settled(unasked, unasked, unasked, ASLEEP, ASLEEP, ASLEEP))
        .containsExactly(false, false, false, false, false, true);
  }

  @Test
  void aRankThatPollsHasSettled() {
    assertThat(settled(running(Map.of(1, 0L)), running(Map.of(1, 3L)), running(Map.of(1, 6L))))
        .containsExactly(false, false, true);
  }

  @Test
  void butNotWhileAnotherThreadWaitsForACore() {
    assertThat(
            settled(
                running(Map.of(1, 0L, 2, 0L)),
                running(Map.of(1, 9L, 2, 0L)),
                running(Map.of(1, 12L))))
        .containsExactly(false, false, true);
  }

  @Test
  void norOnTicksInWhichItsGuestHadNoCore() {
    assertThat(
            settled(0.75, running(Map.of(1, 0L)), running(Map.of(1, 19L)), running(Map.of(1, 20L))))
        .containsExactly(false, false, true);
  }
}
