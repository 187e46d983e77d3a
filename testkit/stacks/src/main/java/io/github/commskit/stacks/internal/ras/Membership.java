package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.AddressOrder;
import io.github.commskit.wire.ras.PeerRecord;
import io.github.commskit.wire.ras.RasCodec;
import io.github.commskit.wire.ras.RasMessage.Hashes;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The peers that a process knows of, and those among them that are dead. Both only grow. */
final class Membership {
  final InetSocketAddress self;
  private final NavigableMap<InetSocketAddress, PeerRecord> peers =
      new TreeMap<>(AddressOrder.INSTANCE);
  private final NavigableSet<InetSocketAddress> dead = new TreeSet<>(AddressOrder.INSTANCE);
  private @Nullable Hashes hashes;

  Membership(InetSocketAddress self) {
    this.self = self;
  }

  /** Returns whether the peer is new. */
  boolean add(PeerRecord peer) {
    PeerRecord known = peers.get(peer.address());
    peers.put(peer.address(), known == null ? peer : known.merge(peer));
    hashes = null;
    return known == null;
  }

  /** Returns whether the death is news. */
  boolean markDead(InetSocketAddress peer) {
    hashes = null;
    return dead.add(peer);
  }

  boolean isDead(InetSocketAddress peer) {
    return dead.contains(peer);
  }

  /** Of two peers, the lower is the one meant to connect. */
  boolean isBelow(InetSocketAddress peer) {
    return AddressOrder.INSTANCE.compare(self, peer) < 0;
  }

  @Nullable PeerRecord find(InetSocketAddress address) {
    return peers.get(address);
  }

  List<PeerRecord> peers() {
    return List.copyOf(peers.values());
  }

  List<InetSocketAddress> dead() {
    return List.copyOf(dead);
  }

  Hashes hashes() {
    if (hashes == null) {
      hashes = RasCodec.hash(peers.values(), dead);
    }
    return hashes;
  }

  /** The first living peer past the given one, or null once the ring is back at this process. */
  @Nullable InetSocketAddress neighbour(InetSocketAddress from, boolean upwards) {
    NavigableSet<InetSocketAddress> ring =
        upwards ? peers.navigableKeySet() : peers.descendingKeySet();
    if (!ring.contains(self)) {
      return null;
    }
    InetSocketAddress peer = from;
    do {
      InetSocketAddress following = ring.higher(peer);
      peer = following == null ? ring.first() : following;
    } while (!peer.equals(self) && isDead(peer));
    return peer.equals(self) ? null : peer;
  }
}
