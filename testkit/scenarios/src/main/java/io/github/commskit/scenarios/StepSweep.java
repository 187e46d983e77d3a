package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.SystemCallFault;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Kills rank 0 after its first, second and later step of a handshake, and counts what rank 1 keeps.
 * Both sides are driven in lock step, so that a kill point is the same on every run. A side that
 * does all in one step is also killed at each of its system calls.
 */
final class StepSweep {
  private static final int MOST_STEPS = 24;
  private static final int STEPS_AFTER_THE_KILL = 5;
  private static final String[] HANDSHAKE_CALLS = {"connect", "accept", "send", "recv"};

  private final Job job;
  private final List<String> uncounted = new ArrayList<>();
  private boolean anyFailed;
  private boolean victimConnects;
  private boolean killed;
  private boolean victimHadFinished;
  private boolean victimHasSteps;
  private boolean warm;

  StepSweep(Job job) {
    this.job = job;
  }

  /** One side of the handshake. A step that blocks stays open, and counts as the next one too. */
  private static final class Side {
    private final Job job;
    private final Connection connection;
    private @Nullable Call step;
    private boolean wasPending;

    Side(Job job, Connection connection) {
      this.job = job;
      this.connection = connection;
    }

    void advance() {
      if (step == null || (step.hasEnded() && step.isPending())) {
        wasPending = step != null;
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
    victimHasSteps = false;
    warm = false;
    for (int step = 1; step <= MOST_STEPS; step++) {
      int steps = step;
      killed = false;
      check("step " + step, () -> attempt(steps));
      // A failure ahead of the kill would only come again at each later step.
      if (!killed) {
        return;
      } else if (victimHadFinished) {
        if (!victimHasSteps) {
          sweepCalls();
        }
        return;
      }
    }
    uncounted.add("the handshake takes more than " + MOST_STEPS + " steps");
  }

  private void sweepCalls() {
    Reach reach = new Reach();
    for (SystemCallFault.Site site : victimsCalls()) {
      AtomicBoolean hit = new AtomicBoolean();
      check("its " + site, () -> hit.compareAndSet(false, attemptAt(site)));
      reach.add(site, hit.get());
    }
    if (reach.reached() + reach.missed() == 0) {
      uncounted.add(
          victim() + " has neither steps nor calls on a TCP or UDP socket at which to kill it");
    } else if (!anyFailed) {
      reach
          .shortfall(this::victimsCalls)
          .ifPresent(why -> uncounted.add("in " + victim() + ", " + why));
    }
  }

  /** Those of a new process, as each that is killed will be. */
  private List<SystemCallFault.Site> victimsCalls() {
    job.rank(0).process().restart();
    Attempt attempt = new Attempt();
    SystemCallFault recording = job.rank(0).process().systemCalls(HANDSHAKE_CALLS).record();
    job.during("in a run with no fault", () -> attempt.advanceUntil(() -> false));
    recording.undo();
    attempt.end();
    return recording.sites();
  }

  private String victim() {
    return victimConnects ? "the connector" : "the acceptor";
  }

  private void check(String point, Runnable episode) {
    String what = victim() + " was killed at " + point;
    Runnable clean = () -> Link.open(job, connector(), acceptor()).useAndClose();
    AtomicBoolean counted = new AtomicBoolean();
    Runnable count =
        () -> {
          try {
            job.ranks(1)
                .leaks()
                .warmUp(warm ? () -> {} : clean)
                .control(clean)
                .assertNoneAfter(what, episode);
            counted.set(true);
          } catch (FailingConnect.StillPending pending) {
            uncounted.add("after " + what + ", " + pending.getMessage());
            job.rank(1).process().restart();
          }
        };
    anyFailed |= !job.step("after " + what, count);
    warm = counted.get();
  }

  private void attempt(int steps) {
    Attempt attempt = new Attempt();
    // In guests, how far the connector's first step gets is a race with the peer's kernel. That
    // would move the later kill points from run to run, so for those the acceptor begins later.
    boolean beginsLater = job.stack().usesRdma() && steps > (victimConnects ? 2 : 1);
    for (int step = 1; step <= steps; step++) {
      attempt.connecting.advance();
      if ((step < steps || !victimConnects) && !(step == 1 && beginsLater)) {
        attempt.accepting.advance();
      }
    }
    victimHadFinished = attempt.victim.isOver();
    victimHasSteps |= attempt.victim.wasPending;
    attempt.end();
  }

  /** Says whether the victim has made that call. */
  private boolean attemptAt(SystemCallFault.Site site) {
    job.rank(0).process().restart();
    Attempt attempt = new Attempt();
    SystemCallFault kill =
        job.rank(0).process().systemCalls(site.call()).on(site.socket()).nth(site.nth()).kill();
    attempt.advanceUntil(() -> kill.hits() > 0);
    kill.undo();
    attempt.end();
    return kill.hits() > 0;
  }

  /** One handshake, from its listener until the survivor has given it up. */
  private final class Attempt {
    private final Listener listener = acceptor().listen();
    private final Side connecting =
        new Side(job, FailingConnect.patient(job, connector()).connectionTo(listener.handle()));
    private final Side accepting = new Side(job, listener.nextConnection());
    private final Side victim = victimConnects ? connecting : accepting;
    private final Side survivor = victimConnects ? accepting : connecting;

    void advanceUntil(BooleanSupplier victimIsDead) {
      job.happensWithin(
          "the end of the handshake",
          job.timeout(),
          () -> {
            connecting.advance();
            accepting.advance();
            return victimIsDead.getAsBoolean() || (victim.isOver() && survivor.isOver());
          });
    }

    /** Kills the victim, unless a fault has. */
    void end() {
      job.rank(0).process().restart();
      killed = true;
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
  }

  private Rank connector() {
    return job.rank(victimConnects ? 0 : 1);
  }

  private Rank acceptor() {
    return job.rank(victimConnects ? 1 : 0);
  }
}
