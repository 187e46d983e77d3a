package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.PacketFault;
import java.util.List;
import org.junit.jupiter.api.Test;

/** All scenarios share a link, so each host gets the ARP requests of all the others. */
@CommsScenario(ranks = 3)
class ArpScenario {
  @Test
  void countsOnlyRequestsForItsHost(Job job) {
    PacketFault silence = job.rank(2).host().silenceArp();
    Listener other = job.rank(1).listen();
    job.awaitAll(
        List.of(
            job.rank(0).connectionTo(other.handle()).beginOpen(),
            other.nextConnection().beginOpen()));
    assertEquals(0, silence.packets());

    job.rank(0).connectionTo(job.rank(2).listen().handle()).beginOpen();
    assertTrue(job.happensWithin("an ARP request", job.timeout(), () -> silence.packets() > 0));
  }
}
