package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.Rank;
import io.github.commskit.Stray;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** With two at once, the third begins when the second's hosts have been reset. */
@CommsScenario(ranks = 2, parallel = true)
class NeighbourScenario {
  private static final CountDownLatch FORMED = new CountDownLatch(1);
  private static final CountDownLatch IN_FORCE = new CountDownLatch(1);
  private static final CountDownLatch CHECKED = new CountDownLatch(1);
  private static final CountDownLatch RESET = new CountDownLatch(1);

  private static void await(Job job, CountDownLatch latch) {
    assertTrue(
        job.happensWithin(
            "the other scenario", Duration.ofMinutes(2), () -> latch.getCount() == 0));
  }

  @Test
  void first(Job job) {
    job.ranks().join(job.rank(0).root());
    Program writer =
        job.rank(0)
            .command("sh", "-c", "touch /tmp/own /dev/shm/own; echo done; sleep 600")
            .start();
    writer.awaitLine("done", job.timeout());
    FORMED.countDown();

    await(job, IN_FORCE);
    job.ranks().allGather(1 << 16);
    job.rank(0).command("test", "!", "-e", "/tmp/foreign").start().awaitExit(job.timeout());
    CHECKED.countDown();

    await(job, RESET);
    job.ranks().barrier();
    assertFalse(writer.hasExited());
    job.rank(0).command("ls", "/tmp/own", "/dev/shm/own").start().awaitExit(job.timeout());
    job.ranks().forEach(rank -> rank.listeners().forEach(port -> assertEquals(0, port.waiting())));
  }

  @Test
  void second(Job job) {
    await(job, FORMED);
    job.ranks().join(job.rank(0).root());
    for (Rank rank : job.ranks()) {
      rank.command("touch", "/tmp/foreign").start().awaitExit(job.timeout());
      rank.listeners().forEach(port -> port.visit(Stray.silent()));
      rank.host().losePackets(100);
    }
    job.rank(0).process().freeze();
    job.rank(1).process().kill();
    IN_FORCE.countDown();
    await(job, CHECKED);
  }

  @Test
  void third(Job job) {
    RESET.countDown();
    job.rank(0).command("test", "!", "-e", "/tmp/foreign").start().awaitExit(job.timeout());
    job.ranks().join(job.rank(0).root());
  }
}
