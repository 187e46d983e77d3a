package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.ras.CommunicatorCodec;
import io.github.commskit.wire.ras.CommunicatorId;
import io.github.commskit.wire.ras.CommunicatorReport;
import io.github.commskit.wire.ras.RasMessage.Query;
import io.github.commskit.wire.ras.RasMessage.Reply;
import io.github.commskit.wire.ras.RasMessage.Ticket;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Floods queries through the network, and gathers the replies on their way back. */
final class Queries {
  private static final int REMEMBERED_TICKETS = 1024;

  private final RasTimers timers;
  private final InetSocketAddress self;
  private final Links links;
  private final Collection<CommunicatorReport> own;
  private final Set<Ticket> seen = new LinkedHashSet<>();
  private final Map<Ticket, Gathering> open = new LinkedHashMap<>();
  private long ticketsIssued;

  private record Gathering(
      Query query,
      long since,
      QueryResult result,
      Set<InetSocketAddress> legs,
      Consumer<QueryResult> done) {}

  /** The collection is a live view of this process's communicators. */
  Queries(
      RasTimers timers, InetSocketAddress self, Links links, Collection<CommunicatorReport> own) {
    this.timers = timers;
    this.self = self;
    this.links = links;
    this.own = own;
  }

  Ticket newTicket() {
    return new Ticket(self, ++ticketsIssued);
  }

  void start(long legNanos, Consumer<QueryResult> done, long now) {
    Query query = new Query(newTicket(), legNanos, Query.COMMUNICATORS, new byte[0]);
    isNew(query.ticket());
    gather(query, new TreeSet<>(), null, done, now);
  }

  void received(PeerState from, Query query, long now) throws WireFormatException {
    boolean isNew = isNew(query.ticket());
    if (query.isBroadcast()) {
      if (isNew) {
        forward(query, from.address);
      }
    } else if (isNew) {
      SortedSet<CommunicatorId> known =
          query.kind() == Query.COMMUNICATORS
              ? CommunicatorId.decodeAll(query.data())
              : new TreeSet<>();
      gather(query, known, from.address, result -> from.send(reply(query, result)), now);
    } else {
      // The query has come both ways around the ring, and is answered on the other path.
      from.send(new Reply(query.ticket(), 0, List.of(), new byte[0]));
    }
  }

  /** The asker knows the absent ranks of the communicators in {@code known} by itself. */
  private void gather(
      Query query,
      SortedSet<CommunicatorId> known,
      @Nullable InetSocketAddress source,
      Consumer<QueryResult> done,
      long now) {
    QueryResult result = new QueryResult();
    result.peers.add(self);
    Query onward = query;
    if (query.kind() == Query.COMMUNICATORS) {
      for (CommunicatorReport report : own) {
        result.add(known.add(report.id()) ? report : report.withoutAbsent());
      }
      onward =
          new Query(
              query.ticket(), query.legNanos(), query.kind(), CommunicatorId.encodeAll(known));
    }
    Gathering gathering = new Gathering(query, now, result, forward(onward, source), done);
    open.put(query.ticket(), gathering);
    finishIfDone(gathering);
  }

  private Set<InetSocketAddress> forward(Query query, @Nullable InetSocketAddress source) {
    Set<InetSocketAddress> legs = new HashSet<>();
    for (PeerState contact : links.linkedExcept(source)) {
      contact.send(query);
      legs.add(contact.address);
    }
    return legs;
  }

  void received(PeerState from, Reply reply) throws WireFormatException {
    Gathering gathering = open.get(reply.ticket());
    if (gathering == null || !gathering.legs().contains(from.address)) {
      return;
    }
    QueryResult result = gathering.result();
    if (gathering.query().kind() == Query.COMMUNICATORS) {
      CommunicatorCodec.decode(reply.data(), reply.peers()).forEach(result::add);
    }
    result.peers.addAll(reply.peers());
    result.lateLegs += reply.lateLegs();
    gathering.legs().remove(from.address);
    finishIfDone(gathering);
  }

  /** A neighbour that is not late may itself be waiting for one that is, so it gets longer. */
  void expire(long now) {
    for (Gathering gathering : new ArrayList<>(open.values())) {
      long limit = gathering.query().legNanos();
      long overdue = limit > 0 ? now - gathering.since() - limit : -1;
      for (InetSocketAddress leg : new ArrayList<>(gathering.legs())) {
        PeerState contact = links.find(leg);
        if (contact == null || overdue >= (contact.late || !contact.isReady() ? 0 : timers.leg())) {
          gathering.legs().remove(leg);
          gathering.result().lateLegs++;
        }
      }
      finishIfDone(gathering);
    }
  }

  private void finishIfDone(Gathering gathering) {
    if (gathering.legs().isEmpty() && open.remove(gathering.query().ticket()) != null) {
      gathering.done().accept(gathering.result());
    }
  }

  private static Reply reply(Query query, QueryResult result) {
    byte[] data =
        result.communicators.isEmpty()
            ? new byte[0]
            : CommunicatorCodec.encode(result.communicators.values(), result.peers);
    return new Reply(query.ticket(), result.lateLegs, result.peers, data);
  }

  private boolean isNew(Ticket ticket) {
    if (seen.size() > REMEMBERED_TICKETS) {
      seen.remove(seen.iterator().next());
    }
    return !open.containsKey(ticket) && seen.add(ticket);
  }
}
