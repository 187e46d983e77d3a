package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.RasMessage;
import io.github.commskit.wire.ras.RasMessage.Hashes;
import io.github.commskit.wire.ras.RasMessage.PeersUpdate;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The standing relation with one peer, which outlives any one socket. */
final class PeerState {
  final InetSocketAddress address;
  @Nullable RasSocket socket;
  long socketSince;

  /** When the peer last proved to be alive, or when this side began to care. */
  long lastHeard;

  long nextDial;
  long nextKeepAlive;
  boolean late;

  /** The peer's links on which this side needs it. */
  int neededMask;

  boolean neededByPeer;
  Hashes theirHashes = Hashes.EMPTY;

  private final Deque<RasMessage> waiting = new ArrayDeque<>();
  private Hashes sentHashes = Hashes.EMPTY;
  private boolean ready;

  PeerState(InetSocketAddress address, long now) {
    this.address = address;
    this.lastHeard = now;
    this.nextDial = now;
  }

  /** Whether it is part of the network, so that keep-alives and queries use it. */
  boolean isLinked() {
    return neededMask != 0 || neededByPeer;
  }

  boolean isReady() {
    return ready;
  }

  /** Sends now, or once a handshake has succeeded. */
  void send(RasMessage message) {
    if (ready && socket != null) {
      socket.send(message);
    } else {
      waiting.add(message);
    }
  }

  void handshakeDone(long now) {
    ready = true;
    nextKeepAlive = now;
    while (socket != null && !waiting.isEmpty()) {
      socket.send(waiting.remove());
    }
  }

  void closeSocket() {
    if (socket != null) {
      socket.close();
    }
    socket = null;
    ready = false;
    sentHashes = Hashes.EMPTY;
  }

  /** Sends each list that the peer neither has nor has been sent. */
  void share(Membership members) {
    Hashes own = members.hashes();
    boolean peers = own.peers() != theirHashes.peers() && own.peers() != sentHashes.peers();
    boolean dead = own.dead() != theirHashes.dead() && own.dead() != sentHashes.dead();
    if (ready && (peers || dead)) {
      send(
          new PeersUpdate(
              own, peers ? members.peers() : List.of(), dead ? members.dead() : List.of()));
      sentHashes = own;
    }
  }
}
