package com.example;

import static org.junit.jupiter.api.Assertions.assertFalse;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** It has not opted in, so its scenarios never meet. */
@CommsScenario(ranks = 1)
class SerialScenario {
  private static final AtomicInteger RUNNING = new AtomicInteger();

  @Test
  void first(Job job) {
    RUNNING.incrementAndGet();
    assertFalse(job.happensWithin("company", Duration.ofSeconds(1), () -> RUNNING.get() > 1));
    RUNNING.decrementAndGet();
  }

  @Test
  void second(Job job) {
    first(job);
  }
}
