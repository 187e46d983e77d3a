package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;

@CommsScenario
class TransportStrayScenario {
  @Scenario(
      id = "stray.transport",
      checks = "A stray at a transport's listener does not keep the valid peer out.",
      needs = Capability.TRANSPORT,
      ranks = 2)
  void onTransport(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    Acceptor acceptor = new Acceptor(job, job.rank(1));
    Round round = acceptor.beVisited(behaviour);
    job.during(
        round.circumstance(),
        () -> {
          if (acceptor.tookAStray()) {
            if (!behaviour.completesHello()) {
              throw new StackFailure(
                  "rank 1 took a stray for its peer: `accept` answered ok before any valid peer had"
                      + " connected");
            }
            acceptor.startOver();
          }
          acceptor.admit(job.rank(0)).useAndClose();
        });
  }
}
