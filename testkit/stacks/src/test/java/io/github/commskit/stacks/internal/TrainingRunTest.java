package io.github.commskit.stacks.internal;

import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

class TrainingRunTest {
  /** The kit goes on without a training that fails, so nothing else would show that. */
  @Test
  void runsToItsEnd() {
    assertThatCode(TrainingRun::run).doesNotThrowAnyException();
  }
}
