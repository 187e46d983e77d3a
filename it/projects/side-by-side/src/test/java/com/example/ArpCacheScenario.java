package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.PacketFault;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The second scenario gets the nodes of the first, and must not get its ARP cache. */
@CommsScenario(ranks = 2)
class ArpCacheScenario {
  private static List<String> firstAddresses;

  private static List<String> addresses(Job job) {
    return List.of(job.rank(0).host().address(), job.rank(1).host().address());
  }

  @Test
  void firstLeavesARequestUnanswered(Job job) {
    firstAddresses = addresses(job);
    // The kernel then keeps the unresolved entry, and does not ask again for two minutes.
    job.rank(0).host().setSysctl("net.ipv4.neigh.eth0.retrans_time_ms", "120000");
    PacketFault silence = job.rank(1).host().silenceArp();
    job.rank(0).connectionTo(job.rank(1).listen().handle()).beginOpen();
    assertTrue(job.happensWithin("an ARP request", job.timeout(), () -> silence.packets() > 0));
    // Outlasts Docker's announcements for a new container, which would resolve the entry.
    assertFalse(
        job.happensWithin("another request", Duration.ofSeconds(3), () -> silence.packets() > 1));
  }

  @Test
  void secondConnects(Job job) {
    assertEquals(firstAddresses, addresses(job));
    Listener listener = job.rank(1).listen();
    job.awaitAll(
        List.of(
            job.rank(0).connectionTo(listener.handle()).beginOpen(),
            listener.nextConnection().beginOpen()));
  }
}
