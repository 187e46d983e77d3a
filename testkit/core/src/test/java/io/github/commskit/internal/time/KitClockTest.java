package io.github.commskit.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class KitClockTest {
  @Test
  void standsStillWhileTheJvmDoesAndOnlyThen() {
    AtomicLong wall = new AtomicLong();
    KitClock clock = new KitClock(wall::get);

    for (int tick = 0; tick < 30; tick++) {
      wall.addAndGet(Duration.ofMillis(100).toNanos());
      clock.nanos();
    }
    wall.addAndGet(Duration.ofSeconds(20).toNanos());

    assertThat(Duration.ofNanos(clock.nanos())).hasMillis(3100);
    assertThat(Duration.ofNanos(clock.pausedNanos())).hasMillis(19_900);
  }
}
