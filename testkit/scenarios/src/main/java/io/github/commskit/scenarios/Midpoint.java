package io.github.commskit.scenarios;

import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.SystemCallFault;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A call in the middle of a plain program's work. A short program is over before any look from
 * outside, so a first run finds the call, and a later one is held there.
 *
 * @param program the place of the one that makes it
 * @param serverStays whether that first run had a server, which outlived its clients
 */
record Midpoint(int program, List<String> calls, int fromSocket, int nth, boolean serverStays) {
  /** Half of them are then past a handshake, in which a peer may rightly go on waiting. */
  private static final int LEAST_TRANSFERS = 8;

  /** Tracing is slow, and so many are well past any start. */
  private static final int ENOUGH_CALLS = 600;

  /** Soft-RoCE, unlike a card, takes each send through the kernel. */
  private static final List<String> ON_RDMA = List.of("ibv_post_send");

  private static final List<String> ON_SOCKETS = List.of("send", "recv");

  static Midpoint find(Job job) {
    ProgramRun run = ProgramRun.prepareOnSeveralHosts(job);
    List<Integer> ends = ProgramRun.ends(job, run.programs().size());
    String[] names =
        Stream.concat(ON_SOCKETS.stream(), ON_RDMA.stream().filter(any -> job.stack().usesRdma()))
            .toArray(String[]::new);
    List<SystemCallFault> recordings =
        ends.stream()
            .map(index -> ProgramRun.callsOf(run.programs().get(index), names).record())
            .toList();
    AtomicBoolean stays = new AtomicBoolean();
    run.during(
        "in a run with no fault",
        () -> {
          run.start();
          run.awaitClientsUnder(
              recordings,
              calls -> calls.hits() > ENOUGH_CALLS && calls.sites().size() > ENOUGH_CALLS);
          stays.set(run.serverStays());
          run.stopServer();
        });
    return Stream.of(ON_RDMA, ON_SOCKETS)
        .flatMap(
            calls ->
                IntStream.range(0, ends.size())
                    .boxed()
                    .flatMap(
                        end ->
                            among(recordings.get(end).sites(), ends.get(end), calls, stays.get())
                                .stream()))
        .findFirst()
        .orElseThrow(
            () ->
                Unsupported.faultNotSetUp(
                    "the program makes fewer than "
                        + LEAST_TRANSFERS
                        + " reads and writes once it is connected; give it more to do"));
  }

  /**
   * Each new socket begins a stretch of calls. The work is the last stretch that is at least half
   * as long as the longest: a rendezvous before it may be long too, and a connection after it is
   * brief.
   */
  static Optional<Midpoint> among(
      List<SystemCallFault.Site> sites, int program, List<String> calls, boolean serverStays) {
    Set<String> sockets = new HashSet<>();
    List<Integer> stretches = new ArrayList<>();
    for (SystemCallFault.Site site :
        sites.stream().filter(each -> calls.contains(each.call())).toList()) {
      if (sockets.add(site.socket())) {
        stretches.add(0);
      }
      stretches.set(stretches.size() - 1, stretches.get(stretches.size() - 1) + 1);
    }
    int least = Math.max(LEAST_TRANSFERS, stretches.stream().reduce(0, Math::max) / 2);
    return IntStream.range(0, stretches.size())
        .filter(index -> stretches.get(index) >= least)
        .boxed()
        .reduce((earlier, later) -> later)
        .map(
            index ->
                new Midpoint(program, calls, index + 1, stretches.get(index) / 2 + 1, serverStays));
  }

  boolean isOnRdma() {
    return calls.equals(ON_RDMA);
  }

  /** Starts these programs of the run, and gives the hold once the call is held. */
  Fault reach(ProgramRun run, List<Program> toStart) {
    SystemCallFault hold =
        ProgramRun.callsOf(run.programs().get(program), calls.toArray(String[]::new))
            .fromSocket(fromSocket)
            .nth(nth)
            .hold();
    run.during(
        "in a run with no fault so far",
        () -> {
          toStart.forEach(Program::start);
          run.job()
              .happensWithin(
                  "the middle of the program's work",
                  run.limit().multipliedBy(2),
                  () -> hold.hits() > 0 || run.isOver());
          if (hold.hits() == 0) {
            hold.undo();
            run.awaitClients();
            throw Unsupported.faultNotSetUp(
                "the program ended before the call that an earlier run had made in its middle; give"
                    + " it more to do");
          }
        });
    return hold;
  }
}
