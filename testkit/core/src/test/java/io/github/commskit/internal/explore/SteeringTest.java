package io.github.commskit.internal.explore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SteeringTest {
  private final Steering steering = new Steering();

  @Test
  void aPlanThatDoesAllThatAFindingNeedsIsAvoided() {
    steering.avoid(Set.of("join", "stray junk"));

    assertThat(steering.avoids(Set.of("join", "send", "stray junk"))).isTrue();
    assertThat(steering.avoids(Set.of("join", "send"))).isFalse();
  }

  @Test
  void whatOftenFailsIsRunSeldomAndWhatWasOnlyBesideItIsNotAvoided() {
    IntStream.range(0, 50).forEach(any -> steering.count(Set.of("send"), true));
    IntStream.range(0, 3).forEach(any -> steering.count(Set.of("send", "kill"), false));

    assertThat(IntStream.range(0, 100).filter(any -> !steering.avoids(Set.of("kill"))).count())
        .isEqualTo(4);
    assertThat(steering.avoids(Set.of("send"))).isFalse();
  }

  @Test
  void aVarietyThatShowsNothingNewIsCheckedEverMoreSeldom() {
    int checks = 0;
    for (int suspect = 0; suspect < 1000; suspect++) {
      if (steering.isWorthChecking(Set.of("send"), Set.of("THREAD"))) {
        steering.checkedInVain(Set.of("THREAD"));
        checks++;
      }
    }

    assertThat(checks).isBetween(3, 6);
    assertThat(steering.isWorthChecking(Set.of("send"), Set.of("THREAD", "tcp LISTEN"))).isTrue();
  }
}
