package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Connection;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Scenario;
import io.github.commskit.Stray;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.opentest4j.TestAbortedException;

@CommsScenario(ranks = 2, needs = Capability.TRANSPORT, parallel = true)
class TransportCleanupScenario {
  private static final int STRAYS = 20;
  private static final int CYCLES = 10;
  private static final int DEAD_CONNECTS = 3;
  private static final int LIVES = 3;

  @Tag("long")
  @Scenario(
      id = "cleanup.accept-failure",
      checks = "Many strays visit during accept; nothing is left, and a valid peer then connects.")
  void acceptFailure(Job job, Behaviour behaviour) {
    // Without a known handshake this ends the scenario, before anything is counted.
    Listener sample = job.rank(1).listen();
    List<Stray> stray = behaviour.at(job.stack(), sample);
    sample.discard();
    AtomicBoolean noted = new AtomicBoolean();
    Link.faultLeaks(job, job.ranks(1))
        .assertNoneAfter(
            STRAYS + " failed accepts",
            () -> {
              Acceptor acceptor = new Acceptor(job, job.rank(1));
              Runnable dropStray =
                  () -> {
                    if (!noted.getAndSet(true)) {
                      Acceptor.noteAccepted(job, stray);
                    }
                    acceptor.startOver();
                  };
              for (int visit = 0; visit < STRAYS; visit += stray.size()) {
                if (acceptor.hasAccepted()) {
                  dropStray.run();
                }
                StrayVisits strays = acceptor.beVisited(behaviour);
                job.during(strays.circumstance(), acceptor::drain);
                strays.leave();
              }
              if (acceptor.tookAStray()) {
                dropStray.run();
              }
              job.during(
                  "after " + STRAYS + " strays", () -> acceptor.admit(job.rank(0)).useAndClose());
            });
  }

  @Scenario(
      id = "cleanup.connect-failure",
      checks = "Connecting to a listener that has gone leaves nothing, and closes no socket twice.")
  void connectFailure(Job job) {
    String what =
        DEAD_CONNECTS + " connects that failed" + (Link.isPolled(job) ? "" : " or were given up");
    List<Call> connects = new ArrayList<>();
    FailingConnect.expectIn(
        job,
        () -> {
          Link.faultLeaks(job, job.ranks(0))
              .assertNoneAfter(what, () -> connectInVain(job, connects));
          connectTraced(job);
        });
    Link.proveRecovery(job);
    if (connects.stream().allMatch(Call::succeeds)) {
      throw Unsupported.faultNotSetUp(
          "the stack's connect answers ok although its listener has gone");
    }
  }

  /** The kit sees a second close only while it follows a rank's calls. */
  private static void connectTraced(Job job) {
    byte[] dead = TransportScenario.deadHandle(job);
    Fault tracing;
    try {
      tracing = job.rank(0).process().systemCalls("connect").record();
    } catch (TestAbortedException noPtrace) {
      job.note("a second close would not have shown: " + noPtrace.getMessage());
      return;
    }
    FailingConnect.begin(job, job.rank(0), dead, Jobs.shortTimeout(job)).finish();
    tracing.undo();
  }

  private static void connectInVain(Job job, List<Call> connects) {
    byte[] dead = TransportScenario.deadHandle(job);
    for (int attempt = 0; attempt < DEAD_CONNECTS; attempt++) {
      FailingConnect connect = FailingConnect.begin(job, job.rank(0), dead, Jobs.shortTimeout(job));
      connect.finish();
      connects.add(connect.call());
    }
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
    Runnable episode =
        () -> job.during("after a second accept on one listener", () -> acceptTwice(job));
    FailingConnect.expectIn(
        job, () -> Link.faultLeaks(job, job.ranks()).assertNoneAfter("a second accept", episode));
    Link.proveRecovery(job);
  }

  private static void acceptTwice(Job job) {
    Link first = Link.open(job);
    Duration patience = Jobs.shortTimeout(job).multipliedBy(2);
    FailingConnect connect =
        FailingConnect.begin(job, job.rank(0), first.listener().handle(), patience);
    Connection in = first.listener().nextConnection();
    Link.abandonInPlace(job, in, in.beginOpen(patience));
    // Closing the listener frees a connector that is blocked on it.
    first.listener().discard();
    connect.finish();
    first.use();
    first.out().close();
    first.in().close();
  }

  @Tag("long")
  @Scenario(
      id = "cleanup.killed-at-step",
      checks =
          "The connector, then the acceptor, is killed after each step of the handshake, or at each"
              + " system call if it blocks; the other side is left with nothing.")
  void killedAtStep(Job job) {
    FailingConnect.expectIn(job, new StepSweep(job)::run);
  }

  @Scenario(
      id = "cleanup.finalize",
      checks = "Finalizing the transport and starting it again leaves nothing, and it works after.",
      onlyFor = "finalize")
  void finalizeCycles(Job job) {
    Runnable cycle =
        () -> {
          Link.runWhole(job);
          job.awaitAll(
              job.ranks().list().stream()
                  .map(rank -> rank.beginRequest("finalize", Map.of()))
                  .toList());
        };
    cycle.run();
    job.during(
        "after `finalize`",
        () ->
            job.ranks()
                .leaks()
                .warmUp(cycle)
                .assertNoneAfter(
                    LIVES + " rounds of start, use and `finalize`",
                    () -> IntStream.range(0, LIVES).forEach(life -> cycle.run())));
  }

  @Tag("slow")
  @Scenario(
      id = "cleanup.descriptor-sweep",
      checks =
          "When each allocation of a descriptor fails in turn, a connection works or gives an"
              + " error, and leaves nothing.")
  void descriptorSweep(Job job) {
    FailingConnect.expectIn(
        job,
        () ->
            job.ranks().forEach(victim -> DescriptorSweep.run(job, victim, new LinkWorkload(job))));
    Link.proveRecovery(job);
  }
}
