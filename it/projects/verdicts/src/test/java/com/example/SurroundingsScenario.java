package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a rank in a container sees. The methods run in the order of their names. */
@CommsScenario(ranks = 2)
class SurroundingsScenario {
  /** Answers each request with the output of the shell command in $ASK. */
  private static final String REPORTER =
      "read n rest; echo \"@comms $n ok protocol=1 stack=sh can=\"; while read n verb rest && ["
          + " $verb != quit ]; do echo @comms $n error $(eval \"$ASK\" 2>&1); done";

  private static String ask(Rank rank, String command) {
    rank.process().useCommand(List.of("sh", "-c", REPORTER));
    rank.process().setVariable("ASK", command);
    rank.process().restart();
    return rank.beginRequest("ask", Map.of()).error().orElseThrow();
  }

  @Test
  void eachRankHasItsOwnUnprivilegedContainer(Job job) {
    Rank rank = job.rank(0);
    assertNotEquals(
        ask(rank, "readlink /proc/self/ns/net"), ask(job.rank(1), "readlink /proc/self/ns/net"));
    assertEquals("rank0", ask(rank, "uname -n"));
    assertTrue(ask(rank, "grep CapEff /proc/self/status").matches("CapEff: 0+[02]"));
    assertTrue(ask(rank, "touch here").contains("Read-only"));
    assertEquals("", ask(rank, "find /run /var /tmp -type s 2>/dev/null"));
    assertEquals(System.getProperty("user.dir"), ask(rank, "pwd"));
  }

  @Test
  void environmentIsPassedOnSaveForPlaces(Job job) {
    assertEquals(
        "from the POM,0x1234,eth0,,",
        ask(
            job.rank(0),
            "echo $GREETING,$NCCL_SOCKET_MAGIC,$NCCL_SOCKET_IFNAME,$NCCL_IB_HCA,$SECRET"));
  }

  @Test
  void faultsAreLeftInForce(Job job) {
    Rank rank = job.rank(0);
    rank.host().setSysctl("net.core.somaxconn", "3");
    rank.host().addInterface("extra0", "192.0.2.1/24");
    rank.host().partitionFrom(job.ranks());
    rank.host().limitRate(8);
    assertEquals("3", ask(rank, "cat /proc/sys/net/core/somaxconn"));
    assertTrue(
        ask(rank, "setsid sleep 7777 >/dev/null 2>&1 & cat /proc/net/dev").contains("extra0"));
  }

  @Test
  void faultsOfTheLastScenarioAreUndone(Job job) {
    job.ranks().join(job.rank(0).root());
    job.ranks().allGather(100_000);
    Rank rank = job.rank(0);
    assertNotEquals("3", ask(rank, "cat /proc/sys/net/core/somaxconn"));
    assertFalse(ask(rank, "cat /proc/net/dev").contains("extra0"));
    assertEquals("", ask(rank, "grep -las 'sleep.777[7]' /proc/*/cmdline"));
  }
}
