package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InterruptionIT {
  private static RunningBuild midRun(Build build) {
    RunningBuild running = build.with("scenarios", "rendezvous.basic,loss.*").start("comms:verify");
    running.awaitOutput("PASSED rendezvous.basic");
    return running;
  }

  @Test
  void killingMavenLeavesNothingRunningAndKeepsFinishedVerdicts() {
    RunningBuild running = midRun(Build.of("reference").asProcesses());

    running.maven().destroyForcibly();

    running.finish().assertVerdict("rendezvous.basic", "passed");
  }

  @Test
  void killingTheForkIsAnErrorAndTheNextRunSweepsItsNetwork() {
    RunningBuild running = midRun(Build.of("reference").inContainers());

    running.maven().children().forEach(ProcessHandle::destroyForcibly);

    running.finish().assertFailed("the fork died").assertVerdict("rendezvous.basic", "passed");
    Build.of("reference")
        .inContainers()
        .with("scenarios", "protocol.quit")
        .verify()
        .assertSucceeded();
    assertThat(RunningBuild.abandoned("network", "ls")).isEmpty();
  }
}
