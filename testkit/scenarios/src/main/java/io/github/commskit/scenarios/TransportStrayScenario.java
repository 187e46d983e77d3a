package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;

@CommsScenario(parallel = true)
class TransportStrayScenario {
  @Scenario(
      id = "stray.transport",
      checks = "A stray at a transport's listener does not keep the valid peer out.",
      needs = Capability.TRANSPORT,
      ranks = 2)
  void onTransport(Job job, Behaviour behaviour) {
    Acceptor acceptor = new Acceptor(job, job.rank(1));
    StrayVisits strays = acceptor.beVisited(behaviour);
    job.during(
        strays.circumstance(),
        () -> {
          if (acceptor.tookAStray()) {
            if (!mayPassForAPeer(job, behaviour)) {
              throw new StackFailure(
                  FailureKind.WRONG_DATA,
                  "stray-is-no-peer",
                  "rank 1 took a stray for its peer: `accept` answered ok before any valid peer had"
                      + " connected");
            }
            Acceptor.noteAccepted(job, strays.strays());
            acceptor.startOver();
          }
          acceptor.admit(job.rank(0)).useAndClose();
        });
  }

  /** A stack that is known only by the cookie in its handle has not promised NCCL's whole hello. */
  private static boolean mayPassForAPeer(Job job, Behaviour behaviour) {
    return behaviour.completesHello()
        || (job.stack().wire().isEmpty()
            && (behaviour == Behaviour.WRONG_TYPE || behaviour == Behaviour.COOKIE_ONLY));
  }
}
