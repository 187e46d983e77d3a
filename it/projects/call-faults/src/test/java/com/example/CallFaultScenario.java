package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.commskit.Call;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.SystemCallFault;
import java.util.List;
import org.junit.jupiter.api.Test;

@CommsScenario(ranks = 2)
class CallFaultScenario {
  private static final int SIGUSR1 = 10;

  @Test
  void keepsNothingWhenBindFails(Job job) {
    Rank rank = job.rank(0);
    job.ranks(0)
        .leaks()
        .assertNoneAfter(
            "a failed bind",
            () -> {
              SystemCallFault fault = rank.process().systemCalls("bind").nth(1).fail("EADDRINUSE");
              assertTrue(rank.tryRoot(job.size()).isEmpty());
              fault.undo();
              rank.beginLeave().await();
            });
  }

  @Test
  void waitsAtAHeldConnect(Job job) {
    JobId id = job.rank(0).root();
    SystemCallFault hold = job.rank(1).process().systemCalls("connect").nth(1).hold();
    List<Call> joins = job.ranks().beginJoin(id);
    assertTrue(job.happensWithin("the connect", job.timeout(), () -> hold.hits() == 1));
    job.settle();
    assertFalse(joins.stream().anyMatch(Call::hasEnded));
    hold.undo();
    job.awaitAll(joins);
    assertEquals("connect", hold.sites().get(0).call());
  }

  @Test
  void survivesAHarmlessSignal(Job job) {
    job.ranks().join(job.rank(0).root());
    job.rank(1).process().signal(SIGUSR1);
    job.ranks().barrier();
    assertTrue(job.rank(1).process().resourceUse().residentBytes() > 1 << 20);
    assertFalse(job.rank(1).process().resourceUse().cpuTime().isZero());
  }
}
