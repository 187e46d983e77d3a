package com.example;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Program;
import org.junit.jupiter.api.Test;

@CommsScenario(ranks = 2, rdma = true)
class RpingScenario {
  @Test
  void pings(Job job) {
    Program server = job.rank(0).command("rping", "-s", "-C", "3").start();
    server.awaitPort(7174, job.timeout());
    String address = job.rank(0).host().address();
    job.rank(1).command("rping", "-c", "-a", address, "-C", "3").start().awaitExit(job.timeout());
    server.awaitExit(job.timeout());
  }
}
