package io.github.commskit.wire.ras;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.Arbitrary;
import io.github.commskit.wire.ras.CommunicatorReport.Absent;
import io.github.commskit.wire.ras.CommunicatorReport.Member;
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
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RasPropertiesTest {
  private static final int ROUNDS = 300;

  private final Arbitrary any = new Arbitrary(1);

  @Test
  void messagesSurvive() throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      Instant sent = Instant.ofEpochSecond(any.integer(), any.below(1_000_000_000));
      for (RasMessage message :
          List.of(
              new Init(any.integer(), any.address(), hashes()),
              new Ack(any.flag()),
              new KeepAlive(hashes(), any.integer(), sent, any.flag()),
              new PeersUpdate(hashes(), any.upTo(4, this::peer), any.upTo(4, any::address)),
              new Death(ticket(), any.address()),
              new Unknown(7 + any.below(1000)))) {
        assertThat(RasCodec.decode(RasCodec.encode(message))).isEqualTo(message);
      }
    }
  }

  @Test
  void queriesSurviveWithTheirCommunicators() throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      SortedSet<CommunicatorId> ids = new TreeSet<>(any.upTo(4, this::id));
      Query sent =
          new Query(ticket(), any.number(), Query.COMMUNICATORS, CommunicatorId.encodeAll(ids));

      Query got = (Query) RasCodec.decode(RasCodec.encode(sent));

      assertThat(new Query(got.ticket(), got.legNanos(), got.kind(), sent.data())).isEqualTo(sent);
      assertThat(CommunicatorId.decodeAll(got.data())).isEqualTo(ids);
    }
  }

  @Test
  void repliesSurviveWithTheirReports() throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      List<InetSocketAddress> peers =
          Stream.generate(any::address).limit(1 + any.below(4)).toList();
      List<CommunicatorReport> reports = any.upTo(3, () -> report(peers));
      Reply sent =
          new Reply(ticket(), any.integer(), peers, CommunicatorCodec.encode(reports, peers));

      Reply got = (Reply) RasCodec.decode(RasCodec.encode(sent));

      assertThat(new Reply(got.ticket(), got.lateLegs(), got.peers(), sent.data())).isEqualTo(sent);
      assertThat(CommunicatorCodec.decode(got.data(), peers)).isEqualTo(reports);
    }
  }

  private Hashes hashes() {
    return new Hashes(any.number(), any.number());
  }

  private Ticket ticket() {
    return new Ticket(any.address(), any.number());
  }

  private PeerRecord peer() {
    return new PeerRecord(
        any.address(), any.integer(), any.number(), any.number(), any.number(), any.number());
  }

  private CommunicatorId id() {
    return new CommunicatorId(any.number(), any.number(), any.number());
  }

  private CommunicatorReport report(List<InetSocketAddress> peers) {
    return new CommunicatorReport(
        id(),
        any.integer(),
        any.upTo(3, () -> member(any.oneOf(peers))),
        any.upTo(3, () -> new Absent(any.integer(), any.address(), device(), device())));
  }

  private Member member(InetSocketAddress peer) {
    List<Long> operations =
        Stream.generate(any::number).limit(CommunicatorReport.OPERATION_KINDS).toList();
    return new Member(any.integer(), peer, operations, any.integer(), device(), device());
  }

  private int device() {
    return (byte) any.integer();
  }
}
