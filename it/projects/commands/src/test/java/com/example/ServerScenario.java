package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.github.commskit.CommsScenario;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.Stray;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@CommsScenario(ranks = 2)
class ServerScenario {
  private static Program serve(Job job) {
    return job.rank(0).command("/usr/bin/python3", "-m", "http.server", "8000").start();
  }

  private static Program fetch(Job job) {
    String code = "import sys, urllib.request as r; r.urlopen(sys.argv[1], timeout=2)";
    String url = "http://" + job.rank(0).host().address() + ":8000/";
    return job.rank(1).command("/usr/bin/python3", "-c", code, url);
  }

  @Test
  void aClientGivesUpBehindAPartitionAndSucceedsAfterIt(Job job) {
    Program server = serve(job);
    server.awaitPort(8000, job.timeout()).visit(Stray.junk());

    Fault partition = job.rank(0).host().partitionFrom(job.ranks(1));
    assertNotEquals(0, fetch(job).mayFail().start().awaitExit(job.timeout()));
    partition.undo();

    fetch(job).start().awaitExit(job.timeout());
    server.awaitLine("GET / .* 200", job.timeout());
  }

  @Test
  void aFaultReachesTheFirstCall(Job job) {
    Program client = fetch(job).mayFail();
    client.process().systemCalls("connect").fail("ENETUNREACH");

    client.start().awaitLine("Network is unreachable", job.timeout());
    assertEquals(1, client.awaitExit(job.timeout()));
  }

  @Test
  void aServerKeepsNothingOfAScan(Job job) {
    Program server = serve(job);
    server.awaitPort(8000, job.timeout());

    job.ranks(0)
        .leaks()
        .assertNoneAfter(
            "a scan", () -> job.rank(0).listeners().forEach(port -> port.visit(Stray.close())));
    server.process().kill();
    assertEquals(137, server.awaitExit(job.timeout()));
  }

  @Test
  void failsAsSoonAsAnotherCommandDoes(Job job) {
    job.rank(1).command("sh", "-c", "echo no luck; exit 4").start();
    serve(job).awaitLine("never printed", Duration.ofHours(1));
  }
}
