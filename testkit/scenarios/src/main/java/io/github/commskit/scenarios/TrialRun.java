package io.github.commskit.scenarios;

import io.github.commskit.Job;
import io.github.commskit.SystemCallFault;
import io.github.commskit.Unsupported;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a traced run of a plain program has shown.
 *
 * @param midpoints those of the last rank and then of the first, as far as they have one; only on
 *     RDMA if the work is
 * @param serverStays whether it has a server, which outlived its clients
 */
record TrialRun(List<Midpoint> midpoints, boolean serverStays) {
  /** Tracing is slow in a guest, and so many sends are well past any start. */
  private static final int ENOUGH_SENDS = 600;

  private static final int MOST_IMBALANCE = 8;

  static TrialRun of(Job job) {
    ProgramRun run = ProgramRun.prepareOnSeveralHosts(job);
    List<Integer> ends = ProgramRun.ends(job, run.programs().size());
    Function<List<String>, List<SystemCallFault>> recording =
        calls ->
            ends.stream()
                .map(
                    index ->
                        ProgramRun.callsOf(run.programs().get(index), calls.toArray(String[]::new))
                            .fromSocket(1)
                            .record())
                .toList();
    List<SystemCallFault> onSockets = recording.apply(Midpoint.ON_SOCKETS);
    List<SystemCallFault> onRdma =
        job.stack().usesRdma() ? recording.apply(Midpoint.ON_RDMA) : List.of();
    AtomicBoolean stays = new AtomicBoolean();
    run.during(
        "in a run with no fault",
        () -> {
          run.start();
          run.awaitClientsUnder(
              Stream.concat(onSockets.stream(), onRdma.stream()).toList(),
              any -> onRdma.stream().anyMatch(sends -> sends.hits() > ENOUGH_SENDS));
          stays.set(run.stopServer());
        });
    return Stream.of(onRdma, onSockets)
        .map(
            recorded ->
                IntStream.range(0, recorded.size())
                    .boxed()
                    .flatMap(
                        end ->
                            Midpoint.among(
                                recorded.get(end).sites(),
                                ends.get(end),
                                stays.get() && ends.get(end) == 0)
                                .stream())
                    .toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .map(found -> new TrialRun(withoutHandshakes(found), stays.get()))
        .orElseThrow(
            () ->
                Unsupported.faultNotSetUp(
                    "the program makes fewer than "
                        + Midpoint.LEAST_TRANSFERS
                        + " reads and writes on TCP once it is connected; give it more to do"));
  }

  /** The few calls of a rank that only receives are its handshake. */
  private static List<Midpoint> withoutHandshakes(List<Midpoint> all) {
    int longest = all.stream().mapToInt(Midpoint::nth).max().orElse(0);
    return all.stream().filter(each -> each.nth() * MOST_IMBALANCE >= longest).toList();
  }

  /**
   * The victim's own, since at another's it may have done its part. One that only receives on RDMA
   * has none.
   */
  Midpoint midpointFor(boolean theFirst) {
    return midpoints.get(theFirst ? midpoints.size() - 1 : 0);
  }

  boolean isOnRdma() {
    return midpoints.get(0).calls().equals(Midpoint.ON_RDMA);
  }
}
