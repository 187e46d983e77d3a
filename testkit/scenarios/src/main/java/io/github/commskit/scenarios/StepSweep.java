package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Kills rank 0 after its first, second and later step of a handshake, and counts what rank 1 keeps.
 * Both sides are driven in lock step, so that a kill point is the same on every run.
 */
final class StepSweep {
  private static final int MOST_STEPS = 24;
  private static final int STEPS_AFTER_THE_KILL = 5;

  private final Job job;
  private final List<String> uncounted = new ArrayList<>();
  private boolean anyFailed;
  private boolean victimConnects;
  private boolean killed;
  private boolean victimHadFinished;

  StepSweep(Job job) {
    this.job = job;
  }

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

    boolean isPending() {
      return step != null && step.isPending();
    }

    boolean isBlocked() {
      return step != null && !step.endsWithin(Jobs.shortTimeout(job));
    }

    void giveUp() {
      Link.abandonInPlace(job, connection, Objects.requireNonNull(step));
    }
  }

  /** Kills the connector at each step, then the acceptor. Every step that fails is reported. */
  void run() {
    sweep(true);
    sweep(false);
    Link.proveRecovery(job);
    if (anyFailed) {
      uncounted.forEach(job::note);
    } else if (!uncounted.isEmpty()) {
      throw Unsupported.faultNotSetUp(uncounted.get(0) + "; the other steps left nothing behind");
    }
  }

  private void sweep(boolean killsConnector) {
    victimConnects = killsConnector;
    boolean warm = false;
    for (int step = 1; step <= MOST_STEPS; step++) {
      killed = false;
      warm = check(step, warm);
      // A failure ahead of the kill would only come again at each later step.
      if (!killed || victimHadFinished) {
        return;
      }
    }
    uncounted.add("the handshake takes more than " + MOST_STEPS + " steps");
  }

  /** Says whether rank 1 is still the process that has been warmed up. */
  private boolean check(int steps, boolean warm) {
    String what =
        "the " + (victimConnects ? "connector" : "acceptor") + " was killed at step " + steps;
    Runnable clean = () -> Link.open(job, connector(), acceptor()).useAndClose();
    AtomicBoolean counted = new AtomicBoolean();
    Runnable count =
        () -> {
          try {
            job.ranks(1)
                .leaks()
                .warmUp(warm ? () -> {} : clean)
                .control(clean)
                .assertNoneAfter(what, () -> attempt(steps));
            counted.set(true);
          } catch (FailingConnect.StillPending pending) {
            uncounted.add("after " + what + ", " + pending.getMessage());
            job.rank(1).process().restart();
          }
        };
    anyFailed |= !job.step("after " + what, count);
    return counted.get();
  }

  private void attempt(int steps) {
    Listener listener = acceptor().listen();
    Side connecting =
        new Side(job, FailingConnect.patient(job, connector()).connectionTo(listener.handle()));
    Side accepting = new Side(job, listener.nextConnection());
    for (int step = 1; step <= steps; step++) {
      connecting.advance();
      if (step < steps || !victimConnects) {
        accepting.advance();
      }
    }
    victimHadFinished = (victimConnects ? connecting : accepting).isOver();
    job.rank(0).process().restart();
    killed = true;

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
    } else if (!victimConnects && Link.isPolled(job) && survivor.isPending()) {
      new FailingConnect(job, survivor.connection, survivor.connection.beginOpen()).finish();
    } else {
      survivor.giveUp();
      if (victimConnects) {
        listener.discard();
      }
    }
  }

  private Rank connector() {
    return job.rank(victimConnects ? 0 : 1);
  }

  private Rank acceptor() {
    return job.rank(victimConnects ? 1 : 0);
  }
}
