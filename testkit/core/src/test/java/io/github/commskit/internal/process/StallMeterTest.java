package io.github.commskit.internal.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Task;
import io.github.commskit.wire.agent.Observation.Usage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StallMeterTest {
  private static final long SECOND = 1_000_000_000;

  private static StallMeter.Look<String> look(
      long seconds, char state, Usage usage, int descriptors, long stolenNanos) {
    Task thread = new Task(7, 1, "rank", state, usage, "");
    List<Observation.Descriptor> open =
        IntStream.range(0, descriptors)
            .mapToObj(number -> new Observation.Descriptor(number, "pipe", "", null))
            .toList();
    Observation program =
        new Observation(
            List.of(new Observation.ProcessState(thread, open, List.of(thread), List.of(), 0, 0)));
    return new StallMeter.Look<>(
        seconds * SECOND, Map.of("rank", new StallMeter.Program(program, stolenNanos, false)));
  }

  private static StallMeter.Reading<String> afterASecond(
      char state, Usage usage, int descriptors, long stolenNanos) {
    StallMeter<String> meter = new StallMeter<>();
    meter.next(look(0, state, new Usage(0, 0, 0, 1, 0, 0), 0, 0));
    return meter.next(look(1, state, usage, descriptors, stolenNanos));
  }

  private static Usage starved(long userTicks, long systemTicks, long pageFaults) {
    return new Usage(userTicks, systemTicks, pageFaults, SECOND / 5, SECOND * 4 / 5, 0);
  }

  @Test
  void aThreadThatComputesIsCreditedWithItsWaitForACore() {
    assertThat(afterASecond('R', starved(20, 0, 0), 0, 0))
        .isEqualTo(new StallMeter.Reading<>(SECOND, SECOND * 4 / 5, Map.of(), 0, false, true));
  }

  @Test
  void aThreadThatPollsIsNotUnlessSomethingMoves() {
    assertThat(afterASecond('R', starved(10, 10, 0), 0, 0))
        .isEqualTo(
            new StallMeter.Reading<>(SECOND, 0, Map.of("rank", Set.of(7)), 10, false, false));
    assertThat(afterASecond('R', starved(10, 10, 0), 1, 0))
        .isEqualTo(new StallMeter.Reading<>(SECOND, SECOND * 4 / 5, Map.of(), 0, true, true));
    assertThat(afterASecond('R', starved(10, 10, 9), 0, 0))
        .isEqualTo(new StallMeter.Reading<>(SECOND, SECOND * 4 / 5, Map.of(), 0, false, true));
  }

  @Test
  void aThreadThatSleepsGetsNoCreditNotEvenInAStarvedGuest() {
    assertThat(afterASecond('S', starved(1, 0, 0), 0, SECOND / 2).stalledNanos()).isZero();
    assertThat(afterASecond('R', new Usage(100, 0, 0, SECOND, 0, 0), 0, SECOND / 2).stalledNanos())
        .isEqualTo(SECOND / 2);
  }

  @Test
  void aPollerIsCreditedWithItsGuestsLostTime() {
    assertThat(afterASecond('R', starved(10, 10, 0), 0, SECOND / 2).stalledNanos())
        .isEqualTo(SECOND / 2);
  }

  @Test
  void aThreadThatWasStoppedOrNeverGotACoreHasLostAllTheTime() {
    assertThat(afterASecond('T', new Usage(0, 0, 0, 1, 0, 0), 0, 0).stalledNanos())
        .isEqualTo(SECOND);
    assertThat(afterASecond('R', new Usage(0, 0, 0, 1, 0, 0), 0, 0).stalledNanos())
        .isEqualTo(SECOND);
  }
}
