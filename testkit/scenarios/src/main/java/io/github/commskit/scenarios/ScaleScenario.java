package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Handshake;
import io.github.commskit.Job;
import io.github.commskit.Scenario;
import io.github.commskit.Unsupported;
import java.time.Duration;
import org.junit.jupiter.api.Tag;

@CommsScenario(
    needs = {Capability.ROOT, Capability.WIRE},
    parallel = true)
class ScaleScenario {
  private static final int SIZE = 4096;
  private static final Duration ALLOWANCE = Duration.ofSeconds(20);

  @Tag("slow")
  @Scenario(
      id = "scale.rendezvous",
      checks = "4096 simulated ranks check in at the real root, and each gets the right neighbour.")
  void rendezvous(Job job) {
    Duration timeout = job.timeout().plus(ALLOWANCE);
    WaitingRoot root = WaitingRoot.start(job, SIZE, timeout);
    Handshake handshake = Handshake.of(job.stack(), root.id());
    job.rank(0).within(timeout).listeners().stream()
        .filter(port -> port.number() == handshake.address().getPort())
        .findFirst()
        .orElseThrow(
            () -> Unsupported.faultNotSetUp("rank 0 does not listen where the job's id says"))
        .checkIn(handshake.crowd(root.early().size()));
    if (root.early().isEmpty()) {
      job.ranks(0).leave();
    } else {
      // Simulated ranks form no ring, so its join cannot end.
      job.rank(0).process().restart();
    }
    Jobs.proveRecovery(job);
  }
}
