package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import java.util.Map;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@CommsScenario(ranks = 1)
class VerdictScenario {
  @Test
  void passes(Job job) {
    job.ranks().join(job.rank(0).root());
  }

  @Test
  void fails(Job job) {
    assertEquals(2, job.size(), "<size> & \u001b[31mcolour");
  }

  @Test
  void knownToFail(Job job) {
    job.ranks().barrier();
  }

  @Test
  void isUnsupported(Job job) {
    job.rank(0).beginRequest("teleport", Map.of()).await();
  }

  @Test
  void isSkipped(Job job) {
    assumeTrue(job.size() > 1, "needs a larger machine");
  }

  @Test
  @Disabled("not today")
  void isDisabled(Job job) {
    job.ranks().barrier();
  }

  @Test
  void breaks(Job job) {
    job.rank(7);
  }

  @Test
  void losesARankUnasked(Job job) {
    job.rank(0).process().signal(9);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void repeats(int bytes, Job job) {
    job.ranks().join(job.rank(0).root());
    job.ranks().allGather(bytes);
  }
}
