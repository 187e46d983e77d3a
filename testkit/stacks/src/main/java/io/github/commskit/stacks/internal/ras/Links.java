package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.AddressOrder;
import io.github.commskit.wire.ras.RasMessage.Init;
import io.github.commskit.wire.ras.RasMessage.KeepAlive;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps connections to the neighbours on the ring, and to those behind a neighbour that is late.
 */
final class Links {
  private final RasHost host;
  private final RasTimers timers;
  private final int versionCode;
  private final Membership members;
  private final Map<InetSocketAddress, PeerState> contacts = new TreeMap<>(AddressOrder.INSTANCE);

  Links(RasHost host, RasTimers timers, int versionCode, Membership members) {
    this.host = host;
    this.timers = timers;
    this.versionCode = versionCode;
    this.members = members;
  }

  @Nullable PeerState find(InetSocketAddress peer) {
    return contacts.get(peer);
  }

  @Nullable PeerState owner(RasSocket socket) {
    for (PeerState contact : contacts.values()) {
      if (socket.equals(contact.socket)) {
        return contact;
      }
    }
    return null;
  }

  PeerState obtain(InetSocketAddress peer, long now) {
    PeerState contact = contacts.get(peer);
    if (contact == null) {
      contact = new PeerState(peer, now);
      contacts.put(peer, contact);
    }
    return contact;
  }

  /** The contacts that are part of the network, but for the one that a message came from. */
  List<PeerState> linkedExcept(@Nullable InetSocketAddress source) {
    List<PeerState> linked = new ArrayList<>();
    for (PeerState contact : contacts.values()) {
      if (contact.isLinked() && !contact.address.equals(source)) {
        linked.add(contact);
      }
    }
    return linked;
  }

  void forget(InetSocketAddress peer) {
    PeerState contact = contacts.remove(peer);
    if (contact != null) {
      contact.closeSocket();
    }
  }

  /** Only a peer that this side needs is called again, and so only such a one can be found dead. */
  void disconnect(PeerState contact) {
    contact.closeSocket();
    contact.neededByPeer = false;
    if (contact.neededMask == 0) {
      forget(contact.address);
    }
  }

  /** Works out which peers are needed now. */
  void choose(long now) {
    Map<InetSocketAddress, Integer> masks = new HashMap<>();
    // This side's next link is the peer's previous one.
    walk(true, KeepAlive.PREVIOUS_LINK, masks, now);
    walk(false, KeepAlive.NEXT_LINK, masks, now);
    for (PeerState contact : new ArrayList<>(contacts.values())) {
      int mask = masks.getOrDefault(contact.address, 0);
      if (mask != 0 && !contact.isLinked()) {
        contact.lastHeard = now;
      }
      contact.neededMask = mask;
      if (mask == 0 && !contact.isReady()) {
        forget(contact.address);
      }
    }
  }

  private void walk(boolean upwards, int bit, Map<InetSocketAddress, Integer> masks, long now) {
    InetSocketAddress nearest = members.neighbour(members.self, upwards);
    for (InetSocketAddress peer = nearest; peer != null; peer = members.neighbour(peer, upwards)) {
      boolean isNew = !contacts.containsKey(peer);
      PeerState contact = obtain(peer, now);
      // A neighbour with the lower address has the first turn; a fallback cannot know it is needed.
      if (isNew && peer.equals(nearest) && !members.isBelow(peer)) {
        contact.nextDial = now + timers.late();
      }
      masks.put(peer, masks.getOrDefault(peer, 0) | bit);
      if (!contact.late) {
        return;
      }
    }
  }

  /** Applies the timers, and returns the peers that have been silent for too long. */
  List<InetSocketAddress> expire(long now) {
    List<InetSocketAddress> dead = new ArrayList<>();
    for (PeerState contact : new ArrayList<>(contacts.values())) {
      long silence = now - contact.lastHeard;
      if (!contact.isLinked()) {
        if (silence >= timers.idle()) {
          forget(contact.address);
        }
      } else if (silence >= timers.dead()) {
        dead.add(contact.address);
      } else {
        expireSocket(contact, silence, now);
      }
    }
    return dead;
  }

  private void expireSocket(PeerState contact, long silence, long now) {
    if (silence >= timers.late() && !contact.late) {
      contact.late = true;
      host.report(RasEvent.PEER_UNRESPONSIVE, contact.address);
    }
    if (contact.socket != null
        && (contact.isReady() ? silence : now - contact.socketSince) >= timers.stuck()) {
      host.report(
          contact.isReady() ? RasEvent.PEER_KEEPALIVE_TIMEOUT : RasEvent.PEER_INIT_TIMEOUT,
          contact.address);
      disconnect(contact);
    }
  }

  /** Dials and sends keep-alives where they are due. */
  void act(long now) {
    for (PeerState contact : linkedExcept(null)) {
      if (contact.socket == null && now >= contact.nextDial) {
        contact.nextDial = now + timers.connectRetry();
        contact.socketSince = now;
        contact.socket = host.dial(contact.address);
        if (contact.socket != null) {
          contact.socket.send(new Init(versionCode, members.self, members.hashes()));
        }
      } else if (contact.isReady() && now >= contact.nextKeepAlive) {
        contact.nextKeepAlive = now + timers.keepAlive();
        contact.send(new KeepAlive(members.hashes(), contact.neededMask, host.wallClock(), false));
      }
    }
  }
}
