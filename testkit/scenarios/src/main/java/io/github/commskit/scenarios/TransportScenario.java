package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Connection;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.RankProcess;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

@CommsScenario(needs = Capability.TRANSPORT, parallel = true)
class TransportScenario {
  private static final int MIB = 1 << 20;
  private static final int CUT_HANDLE_BYTES = 4;
  private static final int SEVERAL = 4;

  @Scenario(
      id = "transport.transfer",
      checks = "Checked payloads arrive; on RDMA, the devices' packet counters rise.",
      ranks = 2)
  void transfer(Job job) {
    Link link = Link.open(job);
    long before = rdmaPackets(job);
    IntStream.of(1, 4097, 65536).forEach(link::transfer);
    if (job.stack().usesRdma() && rdmaPackets(job) == before) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "data-uses-rdma",
          "rank 0 declares needs-rdma, but its data arrived without a packet on the RDMA devices");
    }
    link.close();
  }

  private static long rdmaPackets(Job job) {
    return job.ranks().list().stream()
        .mapToLong(rank -> rank.host().rdmaCounters().getOrDefault("rcvd_pkts", 0L))
        .sum();
  }

  @Scenario(
      id = "transport.sizes",
      checks = "Messages of 0 bytes to 1 MiB arrive whole, also into a larger buffer.",
      ranks = 2)
  void sizes(Job job) {
    Sweep<Link> sweep = new Sweep<>(job, () -> Link.open(job));
    for (int size : List.of(0, 1, 4095, 4096, 65537, MIB)) {
      sweep.step("with a message of " + size + " bytes", link -> link.transfer(size));
    }
    sweep.step(
        "with a message shorter than its buffer", link -> link.transfer(100, 4096, job.timeout()));
    sweep.end(Link::close);
  }

  @Scenario(
      id = "transport.ring",
      checks =
          "Every rank has a connection in and a connection out at once, and data flows on all.",
      minRanks = 2)
  void ring(Job job) {
    List<Link> links =
        job.ranks().list().stream()
            .map(rank -> Link.open(job, rank, job.rank((rank.index() + 1) % job.size())))
            .toList();
    links.forEach(Link::use);
    links.forEach(Link::useAndClose);
  }

  @Scenario(
      id = "transport.several",
      checks = "Two ranks have several connections at once, and each carries its own data.",
      ranks = 2)
  void several(Job job) {
    List<Link> links = new ArrayList<>();
    Listener first = job.rank(1).listen();
    for (int i = 0; i < SEVERAL; i++) {
      Listener listener =
          i == 0
              ? first
              : job.rank(1)
                  .tryListen()
                  .orElseThrow(
                      () -> new Unsupported("the stack refuses to have several listeners at once"));
      // In reverse, so that a handle must lead to its own listener, and not to the oldest.
      links.add(
          0,
          new Link(
              job,
              listener,
              job.rank(0).connectionTo(listener.handle()),
              listener.nextConnection()));
    }
    job.during(
        "with " + SEVERAL + " connections between two ranks",
        () -> {
          open(job, links);
          Collections.shuffle(links, job.random());
          links.forEach(Link::use);
          // Each close must leave the others as they are.
          links.forEach(Link::useAndClose);
        });
  }

  /**
   * NCCL polls the handshakes of all channels in turn. A stack that may block gets one at a time.
   */
  private static void open(Job job, List<Link> links) {
    if (!Link.isPolled(job) || !job.stack().offers(Capability.DEADLINE)) {
      links.forEach(link -> job.awaitAll(List.of(link.out().beginOpen(), link.in().beginOpen())));
      return;
    }
    Deque<Connection> pending = new ArrayDeque<>();
    links.forEach(link -> pending.addAll(List.of(link.out(), link.in())));
    BooleanSupplier stepAll =
        () -> {
          for (int left = pending.size(); left > 0; left--) {
            Connection connection = pending.remove();
            Call step = connection.step();
            if (step.isPending()) {
              pending.add(connection);
            } else {
              step.await();
            }
          }
          return pending.isEmpty();
        };
    if (!job.happensWithin("the handshakes to end", job.timeout(), stepAll)) {
      throw new StackFailure(
          FailureKind.HANG,
          "polled-handshakes-end",
          pending.element().rank() + " hangs: handshakes that are polled in turn do not end");
    }
  }

  @Scenario(
      id = "transport.bad-handle",
      checks = "A handle of zeros, or one cut to 4 bytes, is never taken and causes no crash.",
      ranks = 2)
  void badHandle(Job job) {
    Rank rank = job.rank(0);
    Listener listener = job.rank(1).listen();
    // A plugin gets a short handle filled up with zeros, which on one machine leads to the
    // listener.
    badHandles(Link.isPolled(job) ? deadHandle(job) : listener.handle())
        .forEach(
            (what, handle) ->
                job.during(
                    "with " + what,
                    () -> {
                      if (job.stack().offers(Capability.CHECK)
                          && rank.beginCheck(handle).succeeds()) {
                        throw new StackFailure(
                            FailureKind.WRONG_DATA,
                            "bad-handle-checked",
                            rank + " answered `check` with ok for " + what);
                      }
                      Connection connection = rank.connectionTo(handle);
                      Call connect = connection.beginOpen(Jobs.shortTimeout(job));
                      if (Link.abandon(job, connection, connect) && connect.succeeds()) {
                        throw new StackFailure(
                            FailureKind.WRONG_DATA,
                            "bad-handle-connect",
                            rank + " answered `connect` with ok for " + what);
                      }
                    }));
    listener.close();
    Link.proveRecovery(job);
  }

  @Scenario(
      id = "transport.valid-after-bad",
      checks = "A bad or dead handle does not spoil the next connection.",
      ranks = 2)
  void validAfterBad(Job job) {
    byte[] dead = deadHandle(job);
    Map<String, byte[]> handles = badHandles(dead);
    handles.put("the handle of a listener that has gone", dead);
    handles.forEach(
        (what, handle) ->
            job.during(
                "after a connect to " + what,
                () -> {
                  Connection connection = job.rank(0).connectionTo(handle);
                  Link.abandonInPlace(
                      job, connection, connection.beginOpen(Jobs.shortTimeout(job)));
                  Link.runWhole(job);
                }));
  }

  @Scenario(
      id = "transport.rail-mismatch",
      checks =
          "A peer with another count of data rails, or of control rails, is refused by name, and"
              + " leaves nothing.",
      ranks = 2,
      onlyFor = "rails")
  void railMismatch(Job job) {
    RankProcess connector = job.rank(0).process();
    Runnable clean = () -> Link.runWhole(job);
    for (String rails : List.of("COMMS_DATA_RAILS", "COMMS_CONTROL_RAILS")) {
      job.ranks(1)
          .leaks()
          .warmUp(clean)
          .assertNoneAfter(
              "it had refused a peer with " + rails + "=2",
              () -> {
                connector.setVariable(rails, "2");
                connector.restart();
                expectRefusal(job, rails);
              });
      connector.unsetVariable(rails);
      connector.restart();
    }
    Link.proveRecovery(job);
  }

  private static void expectRefusal(Job job, String rails) {
    Listener listener = job.rank(1).listen();
    Connection out = job.rank(0).connectionTo(listener.handle());
    Connection in = listener.nextConnection();
    Call connect = out.beginOpen();
    Call accept = in.beginOpen();
    if (!accept.error().orElse("").contains("rail")) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "rail-mismatch-refused",
          "rank 1 did not refuse a peer with "
              + rails
              + "=2 for its rails: `accept` answered "
              + accept.error().orElse("ok"));
    }
    Link.abandon(job, out, connect);
    in.discard();
    listener.discard();
  }

  static byte[] deadHandle(Job job) {
    Listener gone = job.rank(1).listen();
    gone.close();
    return gone.handle();
  }

  /** Neither kind holds an address that could lead away from this machine. */
  private static Map<String, byte[]> badHandles(byte[] valid) {
    Map<String, byte[]> handles = new LinkedHashMap<>();
    handles.put("a handle of zeros", new byte[valid.length]);
    if (valid.length > CUT_HANDLE_BYTES) {
      handles.put(
          "a handle cut to " + CUT_HANDLE_BYTES + " bytes", Arrays.copyOf(valid, CUT_HANDLE_BYTES));
    }
    return handles;
  }
}
