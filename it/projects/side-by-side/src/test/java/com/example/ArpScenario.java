package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.commskit.CommsScenario;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/**
 * All jobs share a link, so each host gets the ARP requests of all the others. Scenarios start in
 * the order of their names, so the first two run at once.
 */
@CommsScenario(ranks = 3, parallel = true)
class ArpScenario {
  private static final CompletableFuture<byte[]> SILENT_HANDLE = new CompletableFuture<>();
  private static final CompletableFuture<Boolean> ASKED = new CompletableFuture<>();

  private static void await(Job job, Future<?> step) {
    assertTrue(job.happensWithin("the other scenario", Duration.ofMinutes(2), step::isDone));
  }

  private static Connection open(Job job, Rank from, Rank to) {
    Listener listener = to.listen();
    Connection out = from.connectionTo(listener.handle());
    job.awaitAll(List.of(out.beginOpen(), listener.nextConnection().beginOpen()));
    return out;
  }

  @Test
  void anotherJobAsks(Job job) {
    await(job, SILENT_HANDLE);
    assertFalse(
        job.rank(0)
            .connectionTo(SILENT_HANDLE.join())
            .beginOpen()
            .endsWithin(Duration.ofSeconds(1)));
    ASKED.complete(true);
  }

  @Test
  void countsOnlyItsJobsRequestsForItsHost(Job job) {
    PacketFault silence = job.rank(2).host().silenceArp();
    byte[] handle = job.rank(2).listen().handle();
    open(job, job.rank(0), job.rank(1));
    SILENT_HANDLE.complete(handle);
    await(job, ASKED);
    assertEquals(0, silence.packets());

    job.rank(0).connectionTo(handle).beginOpen();
    assertTrue(job.happensWithin("an ARP request", job.timeout(), () -> silence.packets() > 0));
  }

  @Test
  void countsTheHostsOwnRequestsToo(Job job) {
    PacketFault silence = job.rank(0).host().silenceArp();
    job.rank(0).connectionTo(job.rank(1).listen().handle()).beginOpen();
    assertTrue(job.happensWithin("an ARP request", job.timeout(), () -> silence.packets() > 0));
  }

  @Test
  void ignoresAPeersClosedSocketThatStillSends(Job job) {
    assertRankZerosClosedSocketIsIgnored(job, job.rank(1));
  }

  @Test
  void ignoresTheHostsOwnClosedSocketToo(Job job) {
    assertRankZerosClosedSocketIsIgnored(job, job.rank(0));
  }

  private static void assertRankZerosClosedSocketIsIgnored(Job job, Rank silent) {
    Connection out = open(job, job.rank(0), job.rank(1));
    job.rank(1).host().partitionFrom(job.ranks(0));
    out.close();

    PacketFault silence = silent.host().silenceArp();
    assertFalse(
        job.happensWithin("an ARP request", Duration.ofSeconds(3), () -> silence.packets() > 0));
  }

  @Scenario(id = "arp.one-rank", checks = "The fault needs no other rank.", ranks = 1)
  void worksWithNoOtherRank(Job job) {
    assertEquals(0, job.rank(0).host().silenceArp().packets());
  }
}
