package io.github.commskit.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KitTroubleTest {
  @ParameterizedTest
  @CsvSource({
    "10000, 10000, 5000",
    "10000, 13000, 6500",
    "10000, 500, 5000",
    "2000, 9500, 2000",
    "1000, 1000, 1000"
  })
  void aHarmfulPauseIsHalfTheRequestsTimeoutWithinBounds(
      long stepMillis, long requestMillis, long pauseMillis) {
    Timing timing = new Timing(Duration.ofMillis(stepMillis), Duration.ofMinutes(1));
    assertThat(KitTrouble.harmfulPause(timing, Duration.ofMillis(requestMillis)))
        .hasMillis(pauseMillis);
  }
}
