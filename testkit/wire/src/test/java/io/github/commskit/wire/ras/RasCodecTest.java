package io.github.commskit.wire.ras;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.github.commskit.wire.Vectors;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketMagic;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.WireFormatException;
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
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RasCodecTest {
  private static final InetSocketAddress A = new InetSocketAddress("127.0.0.1", 1001);
  private static final InetSocketAddress B = new InetSocketAddress("::1", 5);

  /** Decodes real frames, and checks that each is encoded to the same bytes. */
  private static List<RasMessage> reencode(byte[] stream) throws IOException {
    List<RasMessage> messages = new ArrayList<>();
    for (ByteBuffer frames = Frames.wrap(stream); frames.hasRemaining(); ) {
      byte[] body = new byte[frames.getInt()];
      frames.get(body);
      messages.add(RasCodec.decode(body));
      assertThat(RasCodec.encode(RasCodec.decode(body))).isEqualTo(body);
    }
    return messages;
  }

  @ParameterizedTest
  @CsvSource({"2.26.2.1, 22602", "2.30.7.1, 23007", "2.32.3.1, 23203"})
  void matchesARealHandshakeAndItsHash(String version, int code) throws IOException {
    List<JsonObject> cases = Vectors.objects(Vectors.load("nccl-" + version + "-ras"), "network");
    assertThat(
            Frames.concat(
                new Hello(SocketMagic.BUILT_IN, SocketType.RAS).encode(),
                Frames.frame(RasCodec.encode(new Init(code, A, Hashes.EMPTY)))))
        .isEqualTo(Vectors.bytes(cases.get(0), "sentHex"));
    List<RasMessage> replies = reencode(Vectors.bytes(cases.get(0), "receivedHex"));
    PeersUpdate update = (PeersUpdate) replies.get(1);
    assertThat(replies.get(0)).isEqualTo(new Ack(false));
    assertThat(update.peers())
        .hasSize(3)
        .extracting(PeerRecord::address)
        .isSortedAccordingTo(AddressOrder.INSTANCE);
    assertThat(RasCodec.hash(update.peers(), update.dead())).isEqualTo(update.hashes());
    assertThat(reencode(Vectors.bytes(cases.get(1), "receivedHex"))).containsExactly(new Ack(true));
  }

  @Test
  void matchesRealNewsOfADeath() throws IOException {
    JsonObject vector = Vectors.load("nccl-2.32.3.1-ras-keepalive-deadpeer");
    List<RasMessage> messages = new ArrayList<>();
    for (JsonObject frame : Vectors.objects(vector, "frames")) {
      messages.addAll(reencode(Vectors.bytes(frame, "hex")));
    }
    InetSocketAddress dead = Vectors.loopback(vector, "deadPeerPort");
    assertThat(((KeepAlive) messages.get(0)).sent())
        .isBetween("2026-12-25T00:00:00Z", "2026-12-26T00:00:00Z");
    assertThat(((Death) messages.get(1)).peer()).isEqualTo(dead);
    assertThat(((PeersUpdate) messages.get(2)).hashes().dead())
        .isEqualTo(RasCodec.hash(List.of(), List.of(dead)).dead());
    assertThat(((KeepAlive) reencode(Vectors.bytes(vector, "sentKeepAliveHex")).get(0)).linkMask())
        .isEqualTo(3);
  }

  private static Reply reply(List<InetSocketAddress> peers, CommunicatorReport report) {
    return new Reply(new Ticket(A, 9), 1, peers, CommunicatorCodec.encode(List.of(report), peers));
  }

  private static CommunicatorReport report() {
    return new CommunicatorReport(
        new CommunicatorId(-1, 2, 3),
        2,
        List.of(new Member(1, B, List.of(1L, 2L, 3L, 4L, 5L), 0x421, 6, 7)),
        List.of(new Absent(0, A, 1, 2)));
  }

  @Test
  void aReportSurvivesEitherAlignment() throws IOException {
    for (List<InetSocketAddress> peers : List.of(List.of(B), List.of(A, B))) {
      byte[] body = RasCodec.encode(reply(peers, report()));
      Reply decoded = (Reply) RasCodec.decode(body);
      assertThat(body).hasSize((peers.size() == 1 ? 96 : 120) + 8 + 40 + 56 + 40);
      assertThat(CommunicatorCodec.decode(decoded.data(), decoded.peers()))
          .containsExactly(report());
    }
  }

  @Test
  void damagedMessagesFailOnlyWithTheTypedException() {
    Random random = new Random(5);
    List<RasMessage> samples =
        List.of(
            reply(List.of(A, B), report()),
            new Death(new Ticket(A, 1), B),
            new KeepAlive(Hashes.EMPTY, 1, Instant.EPOCH, false),
            new PeersUpdate(Hashes.EMPTY, List.of(new PeerRecord(A, 1, 1, 1, 1, 1)), List.of(B)),
            new Query(
                new Ticket(A, 1),
                0,
                Query.COMMUNICATORS,
                CommunicatorId.encodeAll(new TreeSet<>(List.of(report().id())))));
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] body = RasCodec.encode(samples.get(i % samples.size()));
      body[random.nextInt(body.length)] = (byte) random.nextInt();
      try {
        RasMessage message =
            RasCodec.decode(
                random.nextBoolean() ? body : Arrays.copyOf(body, random.nextInt(body.length)));
        if (message instanceof Reply reply) {
          CommunicatorCodec.decode(reply.data(), reply.peers());
        } else if (message instanceof Query query) {
          CommunicatorId.decodeAll(query.data());
        }
      } catch (WireFormatException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }
}
