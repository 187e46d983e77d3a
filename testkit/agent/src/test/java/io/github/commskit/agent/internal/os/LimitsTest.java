package io.github.commskit.agent.internal.os;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static long limit(Process process, long descriptors) throws IOException {
    return Limits.set(
        new Command.SetLimit((int) process.pid(), Command.Limit.DESCRIPTORS, descriptors, null));
  }

  @Test
  void aProcessThatHasJustEndedIsNoError() throws IOException, InterruptedException {
    Process process = new ProcessBuilder("sleep", "60").start();
    try {
      limit(process, 20);
      assertThat(limit(process, 30)).isEqualTo(20);
    } finally {
      process.destroyForcibly().waitFor();
    }

    assertThat(limit(process, 40)).isEqualTo(40);
  }
}
