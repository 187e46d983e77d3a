package io.github.commskit.wire.ras;

import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;

/** What one RAS peer says to another. */
public sealed interface RasMessage {
  /** The hashes of a peer's two lists; an empty list has 0. */
  record Hashes(long peers, long dead) {
    public static final Hashes EMPTY = new Hashes(0, 0);
  }

  /** Names a query or a broadcast: who started it, and its number there. */
  record Ticket(InetSocketAddress origin, long number) {}

  /** The first message of the side that connects. */
  record Init(int versionCode, InetSocketAddress listener, Hashes hashes) implements RasMessage {}

  /** The reply to {@link Init}. Whoever gets a nack declares the other side dead. */
  record Ack(boolean nack) implements RasMessage {}

  /**
   * A sign of life.
   *
   * @param linkMask the links of the receiver on which the sender needs this connection
   * @param nack says that the sender does not need the connection at all
   */
  record KeepAlive(Hashes hashes, int linkMask, Instant sent, boolean nack) implements RasMessage {
    public static final int NEXT_LINK = 1;
    public static final int PREVIOUS_LINK = 2;
  }

  /** Entries for the receiver's lists. The hashes are those of the sender's whole lists. */
  record PeersUpdate(Hashes hashes, List<PeerRecord> peers, List<InetSocketAddress> dead)
      implements RasMessage {}

  /** The broadcast that a peer is dead. */
  record Death(Ticket ticket, InetSocketAddress peer) implements RasMessage {}

  /**
   * Any other request that travels through the whole network.
   *
   * @param legNanos how long to wait for a neighbour that is late; 0 for ever
   */
  @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, which are passed on and never compared.
  record Query(Ticket ticket, long legNanos, int kind, byte[] data) implements RasMessage {
    public static final int COMMUNICATORS = 1002;

    /** A broadcast gets no reply. */
    public boolean isBroadcast() {
      return kind < 1000;
    }
  }

  /** What the listed peers have to say to a {@link Query}. */
  @SuppressWarnings("ArrayRecordComponent") // As in Query.
  record Reply(Ticket ticket, int lateLegs, List<InetSocketAddress> peers, byte[] data)
      implements RasMessage {}

  /** A type that this codec does not know. NCCL ignores those. */
  record Unknown(int type) implements RasMessage {}
}
