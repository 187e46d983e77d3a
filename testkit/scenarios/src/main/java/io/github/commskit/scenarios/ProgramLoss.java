package io.github.commskit.scenarios;

import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Program;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * Takes a rank from a plain program in the middle of its work: the last, and in another run the
 * first.
 */
final class ProgramLoss {
  /** Longer than a queue pair with usual settings tries again. */
  private static final Duration PAUSE = Duration.ofSeconds(3);

  private final Job job;
  private final TrialRun trial;
  private final List<String> unproven = new ArrayList<>();

  ProgramLoss(Job job) {
    this.job = job;
    this.trial = TrialRun.of(job);
  }

  boolean isOnRdma() {
    return trial.isOnRdma();
  }

  void kill() {
    forEachVictim(
        false,
        "was killed",
        (run, victim, hold) -> {
          List<Program> survivors = survivors(run, victim);
          victim.process().kill();
          hold.undo();
          Duration limit = isOnRdma() ? run.limit().plus(PeerLoss.RDMA_RETRIES) : run.limit();
          RdmaTraffic.unlessStillRetrying(
              job.ranks().without(victim.rank()),
              limit,
              () -> survivors.forEach(survivor -> survivor.awaitExit(limit)));
          judge(run, victim, survivors, "was killed");
        });
  }

  void interrupt(String happening, Function<Program, Fault> setting) {
    forEachVictim(
        true,
        happening + " for a while",
        (run, victim, hold) -> {
          List<Program> survivors = survivors(run, victim);
          Fault fault = setting.apply(victim);
          hold.undo();
          boolean endedMeanwhile =
              job.happensWithin(
                  "the others to end",
                  Collections.min(List.of(PAUSE, job.timeout())),
                  () -> !survivors.isEmpty() && survivors.stream().allMatch(Program::hasExited));
          fault.undo();
          if (fault instanceof PacketFault packets && packets.packets() == 0) {
            unproven.add("no packet met the fault when " + victim + " " + happening);
          }
          Duration limit = run.limit().plus(PAUSE);
          List<Program> all =
              run.programs().stream().filter(program -> !stays(run, program)).toList();
          List<Integer> statuses = all.stream().map(program -> program.awaitExit(limit)).toList();
          if (statuses.stream().anyMatch(status -> status != 0)) {
            judge(run, victim, survivors, happening);
          } else if (endedMeanwhile
              && !job.stack().declares("survivors-succeed")
              && !trial.serverStays()) {
            unproven.add(
                "the others exited with 0 while "
                    + victim
                    + " "
                    + happening
                    + ", and did not wait for it; give the program more to do");
          } else {
            job.note("it went on after " + victim + " " + happening);
          }
        });
  }

  private interface Loss {
    void bringAbout(ProgramRun run, Program victim, Fault hold);
  }

  private void forEachVictim(boolean victimLives, String happening, Loss loss) {
    for (int end = 0; end < (job.stack().declares("launcher") ? 1 : 2); end++) {
      ProgramRun run = ProgramRun.prepare(job);
      Program victim = end == 0 ? run.last() : run.first();
      job.step(
          "after " + victim + " " + happening,
          () -> {
            Fault hold = trial.midpointFor(victim.equals(run.first())).reach(run, run.programs());
            // Whoever can finish without the victim does so now.
            job.settle();
            if (victim.hasExited()) {
              throw Unsupported.faultNotSetUp(victim + " had ended when the others were halfway");
            }
            run.programs().stream()
                .filter(program -> !stays(run, program))
                .filter(
                    program ->
                        program.equals(victim)
                            || stays(run, victim)
                            || !job.stack().declares("survivors-succeed"))
                .forEach(Program::mayFail);
            loss.bringAbout(run, victim, hold);
            if (trial.serverStays() && (victimLives || !victim.equals(run.first()))) {
              proveService(run);
            }
          });
    }
    if (!unproven.isEmpty()) {
      // A step that has failed outweighs this.
      throw new Unsupported(String.join("; ", unproven));
    }
  }

  private void proveService(ProgramRun run) {
    run.first().mustStay(true);
    run.renewClients();
    job.during(
        "with new clients",
        () -> {
          run.awaited().forEach(Program::start);
          for (Program client : run.awaited()) {
            int status = client.awaitExit(run.limit());
            if (status != 0) {
              throw new StackFailure(
                  FailureKind.REFUSAL,
                  "server-serves",
                  "the server no longer serves: "
                      + client
                      + ", a new client, exited with status "
                      + status);
            }
          }
          run.stopServerAtOnce();
        });
  }

  private boolean stays(ProgramRun run, Program program) {
    return trial.serverStays() && program.equals(run.first());
  }

  /** The other ranks that are still at work, and will end. */
  private List<Program> survivors(ProgramRun run, Program victim) {
    return run.without(victim).stream()
        .filter(program -> !stays(run, program) && !program.hasExited())
        .toList();
  }

  /** A status other than 0 has failed the scenario by now, if they must succeed. */
  private void judge(ProgramRun run, Program victim, List<Program> survivors, String happening) {
    List<Program> content =
        survivors.stream().filter(program -> program.awaitExit(job.timeout()) == 0).toList();
    String advice =
        "; say whether that is right with -Dcomms.survivors=succeed or -Dcomms.survivors=fail";
    boolean unset = job.stack().declares("survivors-unset");
    if (trial.serverStays() && !stays(run, victim)) {
      if (unset && content.size() < survivors.size()) {
        unproven.add("another client failed after " + victim + " " + happening + advice);
      }
    } else if (survivors.isEmpty()) {
      unproven.add(
          "the others had ended before "
              + victim
              + " "
              + happening
              + "; give the program more to do");
    } else if (unset && content.size() == survivors.size()) {
      unproven.add("all others exited with 0 although " + victim + " " + happening + advice);
    } else if (job.stack().declares("survivors-fail")
        && content.size() >= (trial.serverStays() ? survivors.size() : 1)) {
      // Of a server's clients, one may have got all that it needs.
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "survivors-fail",
          content.get(0)
              + " exited with 0 although "
              + victim
              + " "
              + happening
              + ", and comms.survivors is `fail`");
    }
  }
}
