package io.github.commskit.scenarios;

import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.Ranks;
import io.github.commskit.SystemCallFault;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;

/**
 * Kills a plain program's last rank in the middle of its work. A short program is over before any
 * look from outside, so a first run finds a system call at which to kill it.
 */
record ProgramPeerLoss(Job job) {
  private static final int KILLED = 137;

  /** Half of them are then past a handshake, in which a peer may rightly go on waiting. */
  private static final int LEAST_TRANSFERS = 8;

  void check() {
    Ranks victim = job.ranks(job.size() - 1);
    ProgramRun first = ProgramRun.prepareOnSeveralHosts(job);
    long sent = RdmaTraffic.sentBy(victim);
    SystemCallFault calls =
        ProgramRun.callsOf(first.last(), "connect", "accept", "send", "recv").record();
    first.during(
        "in a run with no fault",
        () -> {
          first.start();
          first.finishUnder(List.of(calls), recording -> false);
        });
    boolean onRdma = RdmaTraffic.sentBy(victim) > sent;

    ProgramRun run = ProgramRun.prepare(job);
    run.programs().forEach(Program::mayFail);
    if (!(onRdma ? killAtRdmaTraffic(run, victim) : killAtATransfer(run, calls.sites()))) {
      run.during("in a run with no fault so far", run::awaitSuccess);
      throw endedTooSoon(run);
    }
    Duration limit = onRdma ? run.limit().plus(PeerLoss.RDMA_RETRIES) : run.limit();
    run.during(
        "after " + run.last().rank() + " was killed",
        () ->
            RdmaTraffic.unlessStillRetrying(
                job.ranks().without(run.last().rank()),
                limit,
                () -> run.without(run.last()).forEach(survivor -> survivor.awaitExit(limit))));
    // A launcher that reports success had no process left on that host.
    if (onRdma && job.stack().declares("launcher") && run.programs().get(0).awaitExit(limit) == 0) {
      throw endedTooSoon(run);
    }
  }

  private static Unsupported endedTooSoon(ProgramRun run) {
    return Unsupported.faultNotSetUp(
        "the program ended before " + run.last().rank() + " could be killed; give it more to do");
  }

  private boolean killAtATransfer(ProgramRun run, List<SystemCallFault.Site> sites) {
    int transfers = 0;
    int beforeConnected = 0;
    for (SystemCallFault.Site site : sites) {
      if (List.of("send", "recv").contains(site.call())) {
        transfers++;
      } else {
        beforeConnected = transfers;
      }
    }
    if (transfers - beforeConnected < LEAST_TRANSFERS) {
      throw Unsupported.faultNotSetUp(
          run.last().rank()
              + " makes fewer than "
              + LEAST_TRANSFERS
              + " reads and writes once it is connected; give it more to do");
    }
    SystemCallFault kill =
        ProgramRun.callsOf(run.last(), "send", "recv")
            .nth((beforeConnected + transfers) / 2 + 1)
            .kill();
    run.start();
    job.happensWithin(
        "the call at which the rank is killed",
        run.limit().multipliedBy(2),
        () -> kill.hits() > 0 || run.isOver());
    return kill.hits() > 0;
  }

  private boolean killAtRdmaTraffic(ProgramRun run, Ranks victim) {
    long before = RdmaTraffic.sentBy(victim);
    run.start();
    boolean sends =
        job.happensWithin(
            "RDMA traffic", run.limit(), () -> RdmaTraffic.sentBy(victim) > before || run.isOver());
    if (!sends || run.isOver()) {
      return false;
    }
    run.last().process().kill();
    return job.stack().declares("launcher") || run.last().awaitExit(job.timeout()) == KILLED;
  }
}
