package io.github.commskit.internal.job;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.observe.DescriptorSampler;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.RankSession;
import io.github.commskit.wire.agent.Command;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The processes of one job. They start together, when the first of them is needed. */
final class Crew implements AutoCloseable {
  private static final Duration QUIT_GRACE = Duration.ofMillis(200);

  private final Stage stage;
  private final DescriptorSampler sampler;
  private final List<Seat> seats = new ArrayList<>();

  /**
   * One for the job, whose ranks may share loopback. Not seeded: so may two builds with one seed.
   */
  private int nextPortNumber = new SecureRandom().nextInt();

  Crew(Stage stage) {
    this.stage = stage;
    JobPlan plan = stage.plan();
    this.sampler =
        new DescriptorSampler(
            plan.evidence().resolve("descriptors.log"), plan.nodes().size(), plan.slowdown());
    for (int index = 0; index < stage.plan().nodes().size(); index++) {
      seats.add(new Seat(stage, this, index));
    }
  }

  List<Seat> seats() {
    return seats;
  }

  int nextPortNumber() {
    return nextPortNumber++;
  }

  List<Seat> running() {
    return seats.stream().filter(Seat::isRunning).toList();
  }

  void startThoseDue() {
    List<Seat> due = seats.stream().filter(Seat::isDue).toList();
    Duration limit = stage.plan().program().startLimit(due.size(), stage.plan().slowdown());
    List<RankSession> sessions = due.stream().map(Seat::launch).toList();
    List<Exchange> hellos = sessions.stream().map(session -> session.sendHello(limit)).toList();
    for (int index = 0; index < sessions.size(); index++) {
      sessions.get(index).awaitGreeting(hellos.get(index));
    }
    sampler.follow(due.stream().map(Seat::subject).toList());
  }

  /**
   * Lets idle ranks exit by themselves, for the sake of their coverage data and temporary files.
   */
  void dismiss() {
    List<RankSession> all = running().stream().map(Seat::session).toList();
    List<RankSession> idle = all.stream().filter(session -> session.waitingIn().isEmpty()).toList();
    all.forEach(RankSession::release);
    if (stage.watch().trouble().isEmpty()) {
      idle.forEach(RankSession::quit);
      stage.watch().await(QUIT_GRACE, () -> idle.stream().allMatch(RankSession::hasExited));
    }
  }

  /** Kills whatever is left, orphans too. */
  @Override
  public void close() {
    try (Closer closer = new Closer()) {
      seats.forEach(closer::add);
      running().forEach(seat -> seat.session().release());
      stage.plan().nodes().stream()
          .map(Node::agent)
          .distinct()
          .forEach(agent -> closer.onClose(() -> agent.call(new Command.Reset())));
      closer.add(sampler);
    }
  }
}
