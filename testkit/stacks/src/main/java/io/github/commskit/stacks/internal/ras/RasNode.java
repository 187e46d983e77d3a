package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.ras.CommunicatorId;
import io.github.commskit.wire.ras.CommunicatorReport;
import io.github.commskit.wire.ras.PeerRecord;
import io.github.commskit.wire.ras.RasMessage;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Death;
import io.github.commskit.wire.ras.RasMessage.Init;
import io.github.commskit.wire.ras.RasMessage.KeepAlive;
import io.github.commskit.wire.ras.RasMessage.PeersUpdate;
import io.github.commskit.wire.ras.RasMessage.Query;
import io.github.commskit.wire.ras.RasMessage.Reply;
import io.github.commskit.wire.ras.RasMessage.Ticket;
import io.github.commskit.wire.ras.RasMessage.Unknown;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One process's part in the RAS network. It acts only when it is called, on one thread. */
final class RasNode implements RasEvents {
  private static final int MAX_STRANGERS = 512;

  final Membership members;
  private final RasHost host;
  private final RasTimers timers;
  private final int versionCode;
  private final Links links;
  private final Queries queries;
  private final Map<CommunicatorId, CommunicatorReport> communicators = new TreeMap<>();

  /** Sockets that have not said who they are, and since when. */
  private final Map<RasSocket, Long> strangers = new LinkedHashMap<>();

  private long hostNanos;
  private long now;

  RasNode(RasHost host, RasTimers timers, int versionCode, InetSocketAddress self) {
    this.host = host;
    this.timers = timers;
    this.versionCode = versionCode;
    this.members = new Membership(self);
    this.links = new Links(host, timers, versionCode, members);
    this.queries = new Queries(timers, self, links, communicators.values());
    this.hostNanos = host.nanoTime();
  }

  /** Time in which this process did not run is not held against its peers. */
  private void readClock() {
    long nanos = host.nanoTime();
    now += Math.min(nanos - hostNanos, Math.max(timers.keepAlive(), 2 * timers.tick()));
    hostNanos = nanos;
  }

  /** Applies all timers. To be called every {@link RasTimers#tick}. */
  void tick() {
    readClock();
    for (Map.Entry<RasSocket, Long> stranger : new LinkedHashMap<>(strangers).entrySet()) {
      if (now - stranger.getValue() >= timers.stuck()) {
        lost(stranger.getKey());
      }
    }
    for (InetSocketAddress peer : links.expire(now)) {
      host.report(RasEvent.PEER_TIMEOUT_DEAD, peer);
      spreadDeath(queries.newTicket(), peer, null);
    }
    relink();
    queries.expire(now);
  }

  void joined(CommunicatorReport communicator, List<PeerRecord> peers) {
    readClock();
    communicators.put(communicator.id(), communicator);
    learn(peers, List.of());
  }

  /** The communicator's processes stay peers for as long as they live. */
  void left(CommunicatorId communicator) {
    communicators.remove(communicator);
  }

  void query(long legNanos, Consumer<QueryResult> done) {
    readClock();
    queries.start(legNanos, done, now);
  }

  @Override
  public void accepted(RasSocket socket) {
    readClock();
    if (strangers.size() == MAX_STRANGERS) {
      lost(strangers.keySet().iterator().next());
    }
    strangers.put(socket, now);
  }

  @Override
  public void lost(RasSocket socket) {
    PeerState contact = links.owner(socket);
    if (contact == null) {
      strangers.remove(socket);
      socket.close();
    } else {
      links.disconnect(contact);
    }
  }

  @Override
  public void received(RasSocket socket, RasMessage message) {
    readClock();
    PeerState contact = links.owner(socket);
    if (message instanceof Unknown) {
      return;
    }
    if (message instanceof Init init && strangers.remove(socket) != null) {
      greet(socket, init);
    } else if (contact != null && !contact.isReady() && message instanceof Ack ack) {
      acknowledged(contact, ack);
    } else if (contact != null && contact.isReady()) {
      heard(contact);
      try {
        handle(contact, message);
      } catch (WireFormatException e) {
        System.err.println(
            "RAS dropped " + Addresses.format(contact.address) + ": " + e.getMessage());
        lost(socket);
      }
    } else {
      lost(socket);
    }
  }

  private void greet(RasSocket socket, Init init) {
    InetSocketAddress peer = init.listener();
    if (init.versionCode() != versionCode || members.isDead(peer) || peer.equals(members.self)) {
      socket.send(new Ack(true));
      socket.close();
      return;
    }
    PeerState contact = links.obtain(peer, now);
    // When both sides connect at once, both must keep the same one: that of the lower address.
    if (contact.socket != null && members.isBelow(peer)) {
      socket.close();
      return;
    }
    contact.closeSocket();
    contact.socket = socket;
    contact.theirHashes = init.hashes();
    socket.send(new Ack(false));
    connected(contact);
    contact.share(members);
  }

  private void acknowledged(PeerState contact, Ack ack) {
    if (ack.nack()) {
      learn(List.of(), List.of(contact.address));
    } else {
      connected(contact);
    }
  }

  private void connected(PeerState contact) {
    heard(contact);
    contact.handshakeDone(now);
    host.report(RasEvent.PEER_CONNECTED, contact.address);
  }

  private void heard(PeerState contact) {
    contact.lastHeard = now;
    contact.late = false;
  }

  private void handle(PeerState from, RasMessage message) throws WireFormatException {
    if (message instanceof KeepAlive alive) {
      from.theirHashes = alive.hashes();
      from.neededByPeer = alive.linkMask() != 0;
      if (!from.isLinked() && !alive.nack()) {
        from.send(new KeepAlive(members.hashes(), 0, host.wallClock(), true));
      }
      from.share(members);
    } else if (message instanceof PeersUpdate update) {
      from.theirHashes = update.hashes();
      learn(update.peers(), update.dead());
      from.share(members);
    } else if (message instanceof Death death) {
      spreadDeath(death.ticket(), death.peer(), from.address);
    } else if (message instanceof Query query) {
      queries.received(from, query, now);
    } else if (message instanceof Reply reply) {
      queries.received(from, reply);
    } else {
      throw new WireFormatException("it began a second handshake on one socket");
    }
  }

  private void learn(List<PeerRecord> peers, List<InetSocketAddress> dead) {
    for (PeerRecord peer : peers) {
      if (members.add(peer)) {
        host.report(RasEvent.PEER_NEW, peer.address());
      }
    }
    for (InetSocketAddress peer : dead) {
      bury(peer);
    }
    relink();
    for (PeerState contact : links.linkedExcept(null)) {
      contact.share(members);
    }
  }

  /** A death is passed on once: by those to whom it is news. */
  private void spreadDeath(
      Ticket ticket, InetSocketAddress peer, @Nullable InetSocketAddress source) {
    if (bury(peer)) {
      relink();
      for (PeerState contact : links.linkedExcept(source)) {
        contact.send(new Death(ticket, peer));
      }
    }
  }

  private boolean bury(InetSocketAddress peer) {
    boolean news = members.markDead(peer);
    if (news) {
      links.forget(peer);
      host.report(RasEvent.PEER_DEAD, peer);
    }
    return news;
  }

  private void relink() {
    links.choose(now);
    links.act(now);
  }
}
