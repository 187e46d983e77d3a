package io.github.commskit.internal.leak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The rules on random histories of a rank that closes things late, and keeps some on every run. */
class LeakRulesPropertiesTest {
  private static final List<String> STATES = List.of("LISTEN", "ESTABLISHED", "CLOSE_WAIT");

  /** A stack with its own habits, whose check goes as {@link LeakCheckRun} drives it. */
  private static final class NoisyStack {
    final SimulatedRank rank = new SimulatedRank();
    private final Random random;
    private final List<String> keptByEveryRun;
    private final List<Resource> closingLate = new ArrayList<>();

    NoisyStack(long seed) {
      random = new Random(seed);
      keptByEveryRun = states(random.nextInt(3));
      states(random.nextInt(4)).forEach(rank::socket);
      work();
      rank.control(this::work);
    }

    List<String> states(int count) {
      return random.ints(count, 0, STATES.size()).mapToObj(STATES::get).toList();
    }

    private void work() {
      keptByEveryRun.forEach(rank::socket);
      states(random.nextInt(4)).forEach(state -> closingLate.add(rank.socket(state)));
      IntStream.range(0, random.nextInt(2)).forEach(each -> closingLate.add(rank.thread()));
    }

    LeakRules.Judgement round(Runnable fault) {
      rank.round(
          () -> {
            work();
            fault.run();
          });
      rank.timeoutPasses(closingLate);
      return rank.judge();
    }
  }

  private static LongStream seeds() {
    return LongStream.range(0, 2000).map(seed -> new SplittableRandom(seed).nextLong());
  }

  @Test
  void aStackThatLeaksNothingIsNeverAccused() {
    seeds()
        .forEach(
            seed -> {
              NoisyStack stack = new NoisyStack(seed);
              for (int round = 0; round < LeakRules.MOST_ROUNDS; round++) {
                assertThat(stack.round(() -> {}).suspects().list()).as("seed %d", seed).isEmpty();
              }
            });
  }

  @Test
  void oneSocketLeakedInAnyRoundIsCountedExactlyAndForGood() {
    seeds()
        .forEach(
            seed -> {
              NoisyStack stack = new NoisyStack(seed);
              String state = stack.states(1).get(0);
              int guiltyRound = (int) Math.floorMod(seed, LeakRules.LEAST_ROUNDS);
              for (int round = 0; round < 3; round++) {
                LeakRules.Judgement judgement =
                    stack.round(round == guiltyRound ? () -> stack.rank.socket(state) : () -> {});
                assertThat(judgement.kept().list())
                    .as("seed %d, round %d", seed, round)
                    .extracting(Resource::variety)
                    .isEqualTo(round < guiltyRound ? List.of() : List.of(state));
              }
            });
  }

  @Test
  void aThreadLeakedInEverySecondRoundKeepsTheRoundsGoingUntilItIsProven() {
    seeds()
        .forEach(
            seed -> {
              NoisyStack stack = new NoisyStack(seed);
              LeakRules.Judgement judgement;
              int round = 0;
              do {
                judgement =
                    stack.round(
                        Math.floorMod(seed + round++, 2) == 0 ? stack.rank::thread : () -> {});
              } while (judgement.kept().isEmpty()
                  && (round < LeakRules.LEAST_ROUNDS || judgement.growing()));

              assertThat(judgement.kept().totals()).as("seed %d", seed).isEqualTo("1 thread");
              assertThat(round).isLessThanOrEqualTo(LeakRules.MOST_ROUNDS);
            });
  }
}
