package io.github.commskit.scenarios;

import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.SystemCallFault;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Fails each call with which a plain program sets itself up, one in each run. */
record ProgramCallSweep(Job job) {
  /** Later transfers on a socket take the same path as the first ones. */
  private static final int MOST_OF_A_SOCKET = 2;

  /** The only error that a kernel gives there is EINTR, which is another scenario's. */
  private static final String ONLY_INTERRUPTED = "epoll_wait";

  void run() {
    List<String> shortfalls = new ArrayList<>();
    int reached = 0;
    for (int program :
        ProgramRun.ends(job, ProgramRun.prepareOnSeveralHosts(job).programs().size())) {
      Reach reach = new Reach();
      for (SystemCallFault.Site site : sites(program)) {
        AtomicBoolean hit = new AtomicBoolean(true);
        ProgramRun run = ProgramRun.prepare(job);
        Program victim = run.programs().get(program);
        job.step(
            "after the " + site + " had failed in " + victim,
            () -> hit.set(attempt(run, victim, site)));
        reach.add(site, hit.get());
      }
      reached += reach.reached();
      reach.shortfall(() -> sites(program)).ifPresent(shortfalls::add);
    }
    job.note("the sweep reached " + reached + " calls");
    if (reached == 0 || !shortfalls.isEmpty()) {
      throw Unsupported.faultNotSetUp(
          reached == 0 ? "the program makes no socket or verbs call" : shortfalls.get(0));
    }
  }

  private List<SystemCallFault.Site> sites(int program) {
    ProgramRun run = ProgramRun.prepare(job);
    SystemCallFault recording =
        ProgramRun.callsOf(run.programs().get(program), "sockets", "verbs").record();
    run.during(
        "in a run with no fault",
        () -> {
          run.start();
          run.finishUnder(List.of(recording), calls -> false);
        });
    return recording.sites().stream()
        .filter(
            site ->
                !site.call().equals(ONLY_INTERRUPTED)
                    && (site.nth() <= MOST_OF_A_SOCKET
                        || !List.of("send", "recv", "poll", "select").contains(site.call())))
        .toList();
  }

  /**
   * As under a launcher, the first failure ends the run: the others may rightly wait for that rank.
   */
  private boolean attempt(ProgramRun run, Program victim, SystemCallFault.Site site) {
    run.programs().forEach(Program::mayFail);
    SystemCallFault fault =
        ProgramRun.callsOf(victim, site.call()).on(site.socket()).nth(site.nth()).fail();
    run.start();
    BooleanSupplier anyFailed =
        () ->
            run.programs().stream()
                .anyMatch(program -> program.hasExited() && program.awaitExit(job.timeout()) != 0);
    if (!job.happensWithin(
        "the program to end", run.limit(), () -> run.isOver() || anyFailed.getAsBoolean())) {
      Stream.concat(Stream.of(victim).filter(run.awaited()::contains), run.awaited().stream())
          .forEach(program -> program.awaitExit(job.timeout()));
    }
    job.settle();
    int hits = fault.hits();
    run.programs().forEach(program -> program.process().kill());
    return hits > 0;
  }
}
