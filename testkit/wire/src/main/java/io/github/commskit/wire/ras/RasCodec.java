package io.github.commskit.wire.ras;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Death;
import io.github.commskit.wire.ras.RasMessage.Hashes;
import io.github.commskit.wire.ras.RasMessage.Init;
import io.github.commskit.wire.ras.RasMessage.KeepAlive;
import io.github.commskit.wire.ras.RasMessage.PeersUpdate;
import io.github.commskit.wire.ras.RasMessage.Query;
import io.github.commskit.wire.ras.RasMessage.Reply;
import io.github.commskit.wire.ras.RasMessage.Ticket;
import io.github.commskit.wire.ras.RasMessage.Unknown;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Turns RAS messages into frame bodies and back. Fields are aligned as in a 64-bit C struct. */
public final class RasCodec {
  private static final int INIT = 1;
  private static final int ACK = 2;
  private static final int KEEP_ALIVE = 3;
  private static final int PEERS_UPDATE = 4;
  private static final int REQUEST = 5;
  private static final int REPLY = 6;
  private static final int KIND_DEATH = 1;
  private static final int TYPE_BYTES = 8;
  private static final int REQUEST_BYTES = 64;
  // The peers start at 60, but the padding of the C struct counts towards the length.
  private static final int REPLY_BYTES = 64;

  private RasCodec() {}

  /** The hashes of two lists, each in {@link AddressOrder}. */
  public static Hashes hash(Collection<PeerRecord> peers, Collection<InetSocketAddress> dead) {
    return new Hashes(
        peers.isEmpty()
            ? 0
            : NcclHash.of(
                putPeers(Frames.allocate(peers.size() * PeerRecord.BYTES), peers).array()),
        dead.isEmpty()
            ? 0
            : NcclHash.of(
                putAddresses(Frames.allocate(dead.size() * Addresses.BYTES), dead).array()));
  }

  public static byte[] encode(RasMessage message) {
    return write(message).array();
  }

  private static ByteBuffer write(RasMessage message) {
    if (message instanceof Init init) {
      return putHashes(
          start(INIT, 56).putInt(init.versionCode()).put(Addresses.encode(init.listener())),
          init.hashes());
    } else if (message instanceof Ack ack) {
      return start(ACK, 12).putInt(ack.nack() ? 1 : 0);
    } else if (message instanceof KeepAlive alive) {
      ByteBuffer body =
          putHashes(start(KEEP_ALIVE, 56), alive.hashes()).putInt(alive.linkMask()).putInt(0);
      Instant sent = alive.sent();
      return body.putLong(sent.getEpochSecond())
          .putLong(sent.getNano())
          .putInt(alive.nack() ? 1 : 0);
    } else if (message instanceof PeersUpdate update) {
      int bytes =
          32 + update.peers().size() * PeerRecord.BYTES + update.dead().size() * Addresses.BYTES;
      ByteBuffer body = putHashes(start(PEERS_UPDATE, bytes), update.hashes());
      body.putInt(update.peers().size()).putInt(update.dead().size());
      return putAddresses(putPeers(body, update.peers()), update.dead());
    } else if (message instanceof Death death) {
      return write(new Query(death.ticket(), 0, KIND_DEATH, Addresses.encode(death.peer())));
    } else if (message instanceof Query query) {
      ByteBuffer body =
          putTicket(start(REQUEST, REQUEST_BYTES + query.data().length), query.ticket());
      return body.putLong(query.legNanos()).putInt(query.kind()).putInt(0).put(query.data());
    } else if (message instanceof Reply reply) {
      int dataOffset = replyDataOffset(reply.peers().size(), reply.data().length);
      ByteBuffer body = putTicket(start(REPLY, dataOffset + reply.data().length), reply.ticket());
      body.putInt(reply.lateLegs()).putInt(reply.peers().size()).putInt(reply.data().length);
      return putAddresses(body, reply.peers()).position(dataOffset).put(reply.data());
    }
    return start(((Unknown) message).type(), 12);
  }

  public static RasMessage decode(byte[] bytes) throws WireFormatException {
    try {
      ByteBuffer body = Frames.wrap(bytes);
      int type = body.getInt();
      body.getInt();
      return switch (type) {
        case INIT -> new Init(body.getInt(), getAddress(body), getHashes(body));
        case ACK -> new Ack(body.getInt() != 0);
        case KEEP_ALIVE -> getKeepAlive(body);
        case PEERS_UPDATE -> getPeersUpdate(body);
        case REQUEST -> getRequest(body);
        case REPLY -> getReply(body);
        default -> new Unknown(type);
      };
    } catch (BufferUnderflowException e) {
      throw new WireFormatException("a RAS message of " + bytes.length + " bytes is cut short");
    }
  }

  private static KeepAlive getKeepAlive(ByteBuffer body) throws WireFormatException {
    Hashes hashes = getHashes(body);
    int linkMask = getPaddedInt(body);
    try {
      Instant sent = Instant.ofEpochSecond(body.getLong(), body.getLong());
      return new KeepAlive(hashes, linkMask, sent, body.getInt() != 0);
    } catch (DateTimeException | ArithmeticException e) {
      throw new WireFormatException("a keep-alive's clock is out of range");
    }
  }

  private static PeersUpdate getPeersUpdate(ByteBuffer body) throws WireFormatException {
    Hashes hashes = getHashes(body);
    int peerCount = getCount(body);
    int deadCount = getCount(body);
    List<PeerRecord> peers = new ArrayList<>();
    while (peers.size() < peerCount) {
      peers.add(
          new PeerRecord(
              getAddress(body),
              body.getInt(),
              body.getLong(),
              body.getLong(),
              body.getLong(),
              body.getLong()));
    }
    return new PeersUpdate(hashes, peers, getAddresses(body, deadCount));
  }

  private static RasMessage getRequest(ByteBuffer body) throws WireFormatException {
    Ticket ticket = getTicket(body);
    long legNanos = body.getLong();
    int kind = getPaddedInt(body);
    if (kind == KIND_DEATH) {
      return new Death(ticket, getAddress(body));
    }
    return new Query(
        ticket, legNanos, kind, Arrays.copyOfRange(body.array(), body.position(), body.limit()));
  }

  private static Reply getReply(ByteBuffer body) throws WireFormatException {
    Ticket ticket = getTicket(body);
    int lateLegs = body.getInt();
    int peerCount = getCount(body);
    byte[] data = new byte[getCount(body)];
    List<InetSocketAddress> peers = getAddresses(body, peerCount);
    body.position(Math.min(body.limit(), replyDataOffset(peerCount, data.length))).get(data);
    return new Reply(ticket, lateLegs, peers, data);
  }

  private static int replyDataOffset(int peers, int dataBytes) {
    int end = REPLY_BYTES + peers * Addresses.BYTES;
    return dataBytes == 0 ? end : alignTo8(end);
  }

  static int alignTo8(int offset) {
    return (offset + 7) & ~7;
  }

  private static ByteBuffer start(int type, int bytes) {
    return Frames.allocate(bytes).putInt(type).position(TYPE_BYTES);
  }

  private static ByteBuffer putHashes(ByteBuffer body, Hashes hashes) {
    return body.putLong(hashes.peers()).putLong(hashes.dead());
  }

  private static Hashes getHashes(ByteBuffer body) {
    return new Hashes(body.getLong(), body.getLong());
  }

  private static ByteBuffer putTicket(ByteBuffer body, Ticket ticket) {
    return body.put(Addresses.encode(ticket.origin())).putInt(0).putLong(ticket.number());
  }

  private static Ticket getTicket(ByteBuffer body) throws WireFormatException {
    InetSocketAddress origin = getAddress(body);
    body.getInt();
    return new Ticket(origin, body.getLong());
  }

  private static ByteBuffer putPeers(ByteBuffer body, Collection<PeerRecord> peers) {
    for (PeerRecord peer : peers) {
      body.put(Addresses.encode(peer.address())).putInt(peer.pid());
      body.putLong(peer.cudaDevices())
          .putLong(peer.nvmlDevices())
          .putLong(peer.hostHash())
          .putLong(peer.pidHash());
    }
    return body;
  }

  private static ByteBuffer putAddresses(ByteBuffer body, Collection<InetSocketAddress> addresses) {
    for (InetSocketAddress address : addresses) {
      body.put(Addresses.encode(address));
    }
    return body;
  }

  private static List<InetSocketAddress> getAddresses(ByteBuffer body, int count)
      throws WireFormatException {
    List<InetSocketAddress> addresses = new ArrayList<>();
    while (addresses.size() < count) {
      addresses.add(getAddress(body));
    }
    return addresses;
  }

  private static InetSocketAddress getAddress(ByteBuffer body) throws WireFormatException {
    byte[] bytes = new byte[Addresses.BYTES];
    body.get(bytes);
    return Addresses.decode(bytes, 0);
  }

  /** Reads an int that is followed by 4 bytes of padding. */
  static int getPaddedInt(ByteBuffer body) {
    return (int) body.getLong();
  }

  /** Reads how many of something follow, which cannot be more than there are bytes. */
  static int getCount(ByteBuffer body) throws WireFormatException {
    int count = body.getInt();
    if (count < 0 || count > body.remaining()) {
      throw new WireFormatException(
          "a RAS message counts " + count + " items in " + body.remaining() + " bytes");
    }
    return count;
  }
}
