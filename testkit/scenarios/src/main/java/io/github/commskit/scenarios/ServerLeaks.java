package io.github.commskit.scenarios;

import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.Stray;
import io.github.commskit.Unsupported;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Counts what a server holds after its clients. */
record ServerLeaks(Job job) {
  void check(List<Stray> strays) {
    TrialRun trial = TrialRun.of(job);
    Midpoint midpoint = trial.midpointFor(false);
    if (!trial.serverStays()) {
      throw Unsupported.faultNotSetUp("the server ends with its clients");
    }
    check("clients that ended well", ServerLeaks::serve);
    check(
        "clients that were killed midway",
        run -> {
          Fault hold = midpoint.reach(run, run.awaited());
          run.renewClients();
          hold.undo();
        });
    AtomicBoolean reached = new AtomicBoolean();
    check(
        "strays",
        run -> {
          StrayVisits visits = StrayVisits.visit(run.first().process().listeners(), strays);
          reached.compareAndSet(false, !visits.ports().isEmpty());
          job.settle();
          visits.leave();
        });
    if (!reached.get()) {
      throw Unsupported.faultNotSetUp(
          "the server has no listener for strays; its clients left nothing");
    }
  }

  private void check(String what, Consumer<ProgramRun> episode) {
    ProgramRun run = ProgramRun.prepare(job);
    boolean passed =
        job.step(
            "with " + what,
            () -> {
              run.first().mustStay(true).start();
              job.ranks(0)
                  .leaks()
                  .warmUp(() -> serve(run))
                  .assertNoneAfter(what, () -> episode.accept(run));
              job.during("with new clients", () -> serve(run));
            });
    if (passed) {
      run.stopServerAtOnce();
    }
  }

  private static void serve(ProgramRun run) {
    run.awaited().forEach(Program::start);
    run.awaitClients();
    run.renewClients();
  }
}
