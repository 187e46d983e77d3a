package io.github.commskit.scenarios;

import io.github.commskit.Fault;
import io.github.commskit.Program;
import io.github.commskit.SystemCallFault;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A call in the middle of a plain program's work. A short program is over before any look from
 * outside, so a first run finds the call, and a later one is held there.
 *
 * @param program the place of the one that makes it
 */
record Midpoint(int program, List<String> calls, int fromSocket, int nth) {
  /** Half of them are then past a handshake, in which a peer may rightly go on waiting. */
  static final int LEAST_TRANSFERS = 8;

  /** Soft-RoCE, unlike a card, takes each send through the kernel. */
  static final List<String> ON_RDMA = List.of("ibv_post_send");

  static final List<String> ON_SOCKETS = List.of("send", "recv");

  /**
   * Each new socket begins a stretch of calls. The work is the last stretch that is at least half
   * as long as the longest: a rendezvous before it may be long too, and a connection after it is
   * brief.
   *
   * @param ofAServer whose clients may overlap in one run and not in the next, so that only one's
   *     calls are sure to follow
   */
  static Optional<Midpoint> among(
      List<SystemCallFault.Site> sites, int program, boolean ofAServer) {
    Map<String, Integer> bySocket = new HashMap<>();
    List<Integer> stretches = new ArrayList<>();
    for (SystemCallFault.Site site : sites) {
      if (bySocket.merge(site.socket(), 1, Integer::sum) == 1) {
        stretches.add(0);
      }
      stretches.set(stretches.size() - 1, stretches.get(stretches.size() - 1) + 1);
    }
    int least = Math.max(LEAST_TRANSFERS, stretches.stream().reduce(0, Math::max) / 2);
    int most = ofAServer ? bySocket.values().stream().reduce(0, Math::max) : Integer.MAX_VALUE;
    return IntStream.range(0, stretches.size())
        .filter(index -> stretches.get(index) >= least)
        .boxed()
        .reduce((earlier, later) -> later)
        .map(
            index ->
                new Midpoint(
                    program,
                    ON_RDMA.contains(sites.get(0).call()) ? ON_RDMA : ON_SOCKETS,
                    index + 1,
                    Math.min(stretches.get(index), most) / 2 + 1));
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
