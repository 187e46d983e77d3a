package com.example;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Handshake;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import java.time.Duration;

@CommsScenario(
    ranks = 1,
    needs = {Capability.ROOT, Capability.WIRE})
class CrowdScenario {
  enum Size {
    OF_400,
    OF_1300,
    OF_4000,
    OF_4096
  }

  /** Each round has a new root process, as a real job has. */
  @Scenario(id = "crowd")
  void checksIn(Job job, Size size) {
    Rank root = job.rank(0).within(Duration.ofSeconds(30));
    for (int round = 0; round < 7; round++) {
      root.process().restart();
      Handshake handshake =
          Handshake.of(job.stack(), root.root(Integer.parseInt(size.name().substring(3))));
      root.listeners().get(0).checkIn(handshake.crowd(0));
    }
  }
}
