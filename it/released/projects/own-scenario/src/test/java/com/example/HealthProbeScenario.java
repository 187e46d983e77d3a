package com.example;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Stray;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

@CommsScenario(ranks = 4)
class HealthProbeScenario {
  @Test
  void rootSurvivesAHealthProbe(Job job) {
    JobId id = job.rank(0).root();
    job.rank(0).listeners().forEach(port -> port.visit(Stray.httpGet()));
    job.ranks().join(id);
    job.ranks().barrier();
  }

  @Test
  void aScannerLeavesNothing(Job job) {
    Stray scanner = Stray.sending("SSH-2.0-scanner\r\n".getBytes(StandardCharsets.US_ASCII));
    job.ranks().join(job.rank(0).root());
    job.ranks()
        .leaks()
        .warmUp(job.ranks()::barrier)
        .assertNoneAfter(
            "a port scan",
            () -> {
              job.ranks().forEach(rank -> rank.listeners().forEach(port -> port.visit(scanner)));
              job.ranks().barrier();
            });
  }
}
