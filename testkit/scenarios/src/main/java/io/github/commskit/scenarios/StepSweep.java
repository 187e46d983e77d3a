package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Kills rank 0 after its first, second and later step of a handshake, and counts what rank 1 keeps.
 * Both sides are driven in lock step, so that a kill point is the same on every run.
 */
record StepSweep(Job job, boolean victimConnects) {
  private static final int MOST_STEPS = 24;
  private static final int STEPS_AFTER_THE_KILL = 5;

  /** One side of the handshake. A step that blocks stays open, and counts as the next one too. */
  private static final class Side {
    private final Job job;
    private final Connection connection;
    private @Nullable Call step;

    Side(Job job, Connection connection) {
      this.job = job;
      this.connection = connection;
    }

    void advance() {
      if (step == null || (step.hasEnded() && step.isPending())) {
        step = connection.step();
        job.settle();
      }
    }

    boolean isOver() {
      return step != null && step.hasEnded() && !step.isPending();
    }

    boolean isBlocked() {
      return step != null && !step.endsWithin(Jobs.brief(job));
    }

    void giveUp() {
      Link.abandonInPlace(job, connection, Objects.requireNonNull(step));
    }
  }

  void run() {
    Runnable clean = () -> Link.open(job, connector(), acceptor()).useAndClose();
    clean.run();
    AtomicBoolean wasLastStep = new AtomicBoolean();
    for (int step = 1; step <= MOST_STEPS && !wasLastStep.get(); step++) {
      int steps = step;
      String what =
          "the " + (victimConnects ? "connector" : "acceptor") + " was killed at step " + steps;
      job.ranks(1)
          .leaks()
          .control(clean)
          .assertNoneAfter(
              what, () -> job.during("after " + what, () -> wasLastStep.set(attempt(steps))));
    }
    if (!wasLastStep.get()) {
      throw new Unsupported(
          "the handshake takes more than " + MOST_STEPS + " steps; those left nothing behind");
    }
  }

  /** Says whether the victim had finished its handshake when it was killed. */
  private boolean attempt(int steps) {
    Listener listener = acceptor().listen();
    Side connecting = new Side(job, connector().connectionTo(listener.handle()));
    Side accepting = new Side(job, listener.nextConnection());
    for (int step = 1; step <= steps; step++) {
      connecting.advance();
      if (step < steps || !victimConnects) {
        accepting.advance();
      }
    }
    boolean finished = (victimConnects ? connecting : accepting).isOver();
    job.rank(0).process().restart();

    Side survivor = victimConnects ? accepting : connecting;
    for (int step = 0; step < STEPS_AFTER_THE_KILL; step++) {
      survivor.advance();
    }
    if (victimConnects && survivor.isBlocked()) {
      // An accept may rightly go on waiting, and then only a valid peer ends it.
      Connection rescuer = connector().connectionTo(listener.handle());
      Call rescue = rescuer.beginOpen();
      survivor.giveUp();
      listener.discard();
      Link.abandon(job, rescuer, rescue);
    } else {
      survivor.giveUp();
      if (victimConnects) {
        listener.discard();
      }
    }
    return finished;
  }

  private Rank connector() {
    return job.rank(victimConnects ? 0 : 1);
  }

  private Rank acceptor() {
    return job.rank(victimConnects ? 1 : 0);
  }
}
