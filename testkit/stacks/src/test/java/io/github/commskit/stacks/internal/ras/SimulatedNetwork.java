package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.CommunicatorId;
import io.github.commskit.wire.ras.CommunicatorReport;
import io.github.commskit.wire.ras.CommunicatorReport.Member;
import io.github.commskit.wire.ras.PeerRecord;
import io.github.commskit.wire.ras.RasCodec;
import io.github.commskit.wire.ras.RasMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** RAS nodes on a clock that the test moves. Every message goes through the codec. */
final class SimulatedNetwork {
  static final int VERSION = 23203;
  static final RasTimers TIMERS = RasTimers.scaledBy("1");

  final List<Peer> peers = new ArrayList<>();
  private long nanos;

  SimulatedNetwork(int size) {
    while (peers.size() < size) {
      add(VERSION);
    }
  }

  static InetSocketAddress address(int index) {
    return new InetSocketAddress("127.0.0.1", 1000 + index);
  }

  Peer add(int version) {
    peers.add(new Peer(peers.size(), version));
    return peers.get(peers.size() - 1);
  }

  Peer peer(int index) {
    return peers.get(index);
  }

  /** Has these peers form a job, of which each learns at once. */
  void job(long id, int... indexes) {
    for (int rank = 0; rank < indexes.length; rank++) {
      peer(indexes[rank]).join(id, rank, indexes);
    }
  }

  void run(double seconds) {
    deliver();
    for (long end = nanos + Math.round(seconds * 1e9); nanos < end; ) {
      nanos += TIMERS.tick();
      peers.stream().filter(peer -> !peer.frozen).forEach(peer -> peer.node.tick());
      deliver();
    }
  }

  private void deliver() {
    while (peers.stream().anyMatch(peer -> !peer.frozen && !peer.inbox.isEmpty())) {
      peers.stream()
          .filter(peer -> !peer.frozen && !peer.inbox.isEmpty())
          .toList()
          .forEach(peer -> peer.inbox.remove().run());
    }
  }

  final class Peer implements RasHost {
    final RasNode node;
    final List<End> sockets = new ArrayList<>();
    final List<RasMessage> sent = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    boolean frozen;
    private final int index;
    private final Deque<Runnable> inbox = new ArrayDeque<>();
    private boolean killed;

    Peer(int index, int version) {
      this.index = index;
      this.node = new RasNode(this, TIMERS, version, address(index));
    }

    void join(long id, int rank, int... indexes) {
      Member self = new Member(rank, address(index), Collections.nCopies(5, 0L), 0, 0, 0);
      node.joined(
          new CommunicatorReport(
              new CommunicatorId(id, 0, 0), indexes.length, List.of(self), List.of()),
          Arrays.stream(indexes)
              .mapToObj(each -> new PeerRecord(address(each), each, 1, 1, 0, each))
              .toList());
    }

    void kill() {
      frozen = true;
      killed = true;
      List.copyOf(sockets).forEach(End::close);
    }

    /** The peers at the other end of the open sockets. */
    List<Integer> neighbours() {
      return sockets.stream().map(end -> end.other.owner.index).sorted().toList();
    }

    <T> List<T> sent(Class<T> type) {
      return sent.stream().filter(type::isInstance).map(type::cast).toList();
    }

    List<QueryResult> query() {
      List<QueryResult> result = new ArrayList<>();
      node.query(TIMERS.leg(), result::add);
      return result;
    }

    @Override
    public long nanoTime() {
      return nanos;
    }

    @Override
    public Instant wallClock() {
      return Instant.EPOCH.plusNanos(nanos);
    }

    @Override
    public RasSocket dial(InetSocketAddress address) {
      Peer target = peer(address.getPort() - 1000);
      End near = new End(this, true);
      End far = new End(target, false);
      near.other = far;
      far.other = near;
      if (target.killed) {
        far.close();
      } else {
        target.inbox.add(() -> target.node.accepted(far));
      }
      return near;
    }

    @Override
    public void report(RasEvent event, InetSocketAddress peer) {
      events.add(event + " " + (peer.getPort() - 1000) + " at " + nanos / 1_000_000_000);
    }
  }

  static final class End implements RasSocket {
    final boolean dialled;
    private final Peer owner;
    private End other;

    End(Peer owner, boolean dialled) {
      this.owner = owner;
      this.dialled = dialled;
      owner.sockets.add(this);
    }

    @Override
    public void send(RasMessage message) {
      owner.sent.add(message);
      try {
        RasMessage copy = RasCodec.decode(RasCodec.encode(message));
        other.post(node -> node.received(other, copy));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() {
      if (owner.sockets.remove(this)) {
        other.post(node -> node.lost(other));
      }
    }

    private void post(Consumer<RasNode> event) {
      owner.inbox.add(
          () -> {
            if (owner.sockets.contains(this)) {
              event.accept(owner.node);
            }
          });
    }
  }
}
