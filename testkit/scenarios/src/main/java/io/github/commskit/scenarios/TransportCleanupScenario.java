package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.LeakCheck;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Scenario;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

@CommsScenario(ranks = 2, needs = Capability.TRANSPORT)
class TransportCleanupScenario {
  private static final int STRAYS = 20;
  private static final int CYCLES = 10;
  private static final int DEAD_CONNECTS = 3;

  @Scenario(
      id = "cleanup.accept-failure",
      checks = "Many strays visit during accept; nothing is left, and a valid peer then connects.")
  void acceptFailure(Job job, Behaviour behaviour) {
    behaviour.require(job.stack());
    faultLeaks(job, job.ranks(1))
        .assertNoneAfter(
            STRAYS + " failed accepts",
            () -> {
              Acceptor acceptor = new Acceptor(job, job.rank(1));
              for (int stray = 0; stray < STRAYS; stray++) {
                if (acceptor.hasAccepted()) {
                  acceptor.startOver();
                }
                Round round = acceptor.beVisited(behaviour);
                acceptor.drain();
                round.leave();
              }
              if (acceptor.tookAStray()) {
                acceptor.startOver();
              }
              job.during(
                  "after " + STRAYS + " strays", () -> acceptor.admit(job.rank(0)).useAndClose());
            });
  }

  @Scenario(
      id = "cleanup.connect-failure",
      checks = "Connecting to a listener that has gone leaves nothing.")
  void connectFailure(Job job) {
    faultLeaks(job, job.ranks(0))
        .assertNoneAfter(
            DEAD_CONNECTS + " connects that failed or were given up",
            () -> {
              byte[] dead = TransportScenario.deadHandle(job);
              for (int attempt = 0; attempt < DEAD_CONNECTS; attempt++) {
                Connection connection = job.rank(0).connectionTo(dead);
                Link.abandonInPlace(job, connection, connection.beginOpen(Jobs.brief(job)));
              }
            });
    Link.proveRecovery(job);
  }

  @Scenario(id = "cleanup.listen-close", checks = "A listener that accepted nobody leaves nothing.")
  void listenClose(Job job) {
    job.ranks(1)
        .leaks()
        .warmUp(() -> Link.runWhole(job))
        .assertNoneAfter(
            CYCLES + " listeners that accepted nobody",
            () -> IntStream.range(0, CYCLES).forEach(cycle -> job.rank(1).listen().close()));
    Link.runWhole(job);
  }

  @Scenario(id = "cleanup.cycles", checks = "Many clean connections leave nothing.")
  void cycles(Job job) {
    job.ranks()
        .leaks()
        .warmUp(() -> Link.runWhole(job))
        .assertNoneAfter(
            CYCLES + " clean connections",
            () -> IntStream.range(0, CYCLES).forEach(cycle -> Link.runWhole(job)));
  }

  @Scenario(
      id = "cleanup.second-accept",
      checks =
          "A second accept works or is refused, with no crash, no leak and no harm to the first"
              + " connection.")
  void secondAccept(Job job) {
    faultLeaks(job, job.ranks())
        .assertNoneAfter(
            "a second accept",
            () ->
                job.during(
                    "after a second accept on one listener",
                    () -> {
                      Link first = Link.open(job);
                      Connection out = job.rank(0).connectionTo(first.listener().handle());
                      Connection in = first.listener().nextConnection();
                      Duration patience = Jobs.brief(job).multipliedBy(2);
                      Call connect = out.beginOpen(patience);
                      Link.abandonInPlace(job, in, in.beginOpen(patience));
                      // Closing the listener frees a connector that is blocked on it.
                      first.listener().discard();
                      Link.abandonInPlace(job, out, connect);
                      first.use();
                      first.out().close();
                      first.in().close();
                    }));
    Link.proveRecovery(job);
  }

  @Scenario(
      id = "cleanup.killed-at-step",
      checks =
          "The connector, then the acceptor, is killed after each step of the handshake; the other"
              + " side is left with nothing.")
  void killedAtStep(Job job) {
    new StepSweep(job, true).run();
    new StepSweep(job, false).run();
    Link.proveRecovery(job);
  }

  @Tag("slow")
  @Scenario(
      id = "cleanup.descriptor-sweep",
      checks =
          "When each allocation of a descriptor fails in turn, a connection works or gives an"
              + " error, and leaves nothing.")
  void descriptorSweep(Job job) {
    for (Rank victim : job.ranks()) {
      DescriptorSweep.run(
          job,
          victim,
          () -> Link.runWhole(job),
          () -> job.rank(1).tryListen().filter(listener -> attemptLink(job, listener)).isPresent());
    }
    Link.proveRecovery(job);
  }

  private static boolean attemptLink(Job job, Listener listener) {
    Connection out = job.rank(0).connectionTo(listener.handle());
    Connection in = listener.nextConnection();
    List<Call> calls = List.of(out.beginOpen(Jobs.brief(job)), in.beginOpen(Jobs.brief(job)));
    boolean worked =
        Jobs.stillOpenAfter(job, calls, Jobs.brief(job)).isEmpty()
            && calls.stream().allMatch(Call::succeeds);
    Link.abandonInPlace(job, in, calls.get(1));
    listener.discard();
    Link.abandonInPlace(job, out, calls.get(0));
    return worked;
  }

  private static LeakCheck faultLeaks(Job job, Ranks counted) {
    Runnable clean = () -> Link.runWhole(job);
    return counted.leaks().warmUp(clean).control(clean);
  }
}
