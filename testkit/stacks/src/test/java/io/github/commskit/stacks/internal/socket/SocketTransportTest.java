package io.github.commskit.stacks.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.rank.testing.ServedRank;
import io.github.commskit.stacks.testing.OwnSockets;
import io.github.commskit.stacks.testing.Ranks;
import io.github.commskit.stacks.testing.ReferenceRank;
import io.github.commskit.stacks.testing.Strays;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketMagic;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.TransportHandle;
import io.github.commskit.wire.nccl.WireProfile;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Hex;
import io.github.commskit.wire.protocol.Status;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SocketTransportTest {
  private static String listen(ServedRank rank) throws IOException {
    return rank.ok("listen as=0").text("handle");
  }

  private static void pair(ServedRank acceptor, ServedRank connector, String handle)
      throws IOException {
    boolean accepted = false;
    boolean connected = false;
    while (!accepted || !connected) {
      accepted = accepted || step(acceptor, "accept as=1 listener=0 timeout=10000");
      connected = connected || step(connector, "connect as=1 timeout=10000 handle=" + handle);
    }
  }

  private static boolean step(ServedRank rank, String request) throws IOException {
    Answer answer = rank.ask(request);
    assertThat(answer.status()).as("%s", answer).isIn(Status.OK, Status.PENDING);
    return answer.status() == Status.OK;
  }

  private static void assertCarries(Ranks ranks, int bytes) throws IOException {
    byte[] data = new byte[bytes];
    new Random(bytes).nextBytes(data);
    assertThat(
            ranks
                .all(
                    rank ->
                        rank == 0
                            ? "read from=1 bytes=" + (1 << 20)
                            : "write to=1 data=" + Hex.encode(data))
                .get(0)
                .bytes("data"))
        .isEqualTo(data);
  }

  @Test
  void carriesMessagesAfterItsListenerHasClosed() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      pair(ranks.get(0), ranks.get(1), listen(ranks.get(0)));
      assertThat(ranks.get(0).error("accept as=2 listener=0"))
          .isEqualTo("this listener has a connection already");
      ranks.get(0).ok("close ref=0");
      for (int bytes : new int[] {0, 1, 4097, 1 << 20}) {
        assertCarries(ranks, bytes);
      }
      assertThat(ranks.get(0).error("read from=1 bytes=1 timeout=20")).contains("timed out");
      ranks.get(1).ok("write to=1 data=0102");
      assertThat(ranks.get(0).error("read from=1 bytes=1")).contains("2 bytes where at most 1 fit");
      ranks.get(0).ok("close ref=1");
      assertThat(ranks.get(1).error("read from=1 bytes=1")).contains("failed");
    }
  }

  @Test
  void straysAndPeersThatGiveUpLeaveNothing() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      listen(ranks.get(0));
      ranks.get(0).ok("close ref=0");
      Set<String> before = OwnSockets.inodes();
      try (Strays strays = new Strays()) {
        String handle = listen(ranks.get(0));
        assertThat(step(ranks.get(0), "accept as=1 listener=0")).isFalse();
        strays.visit(
            TransportHandle.decode(Hex.decode(handle)).address(),
            new Hello(SocketMagic.BUILT_IN, SocketType.NET_SOCKET),
            WireProfile.MSCCLPP);
        for (int steps = 1; steps <= 2; steps++) {
          for (int i = 0; i < steps; i++) {
            assertThat(step(ranks.get(1), "connect as=1 handle=" + handle)).isFalse();
          }
          ranks.get(1).ok("close ref=1");
        }
        pair(ranks.get(0), ranks.get(1), handle);
        assertCarries(ranks, 10);
        ranks.all(rank -> "close ref=1");
        ranks.get(0).ok("close ref=0");
        Answer answer;
        do {
          answer = ranks.get(1).ask("connect as=1 timeout=10000 handle=" + handle);
        } while (answer.status() == Status.PENDING);
        assertThat(answer.text()).contains("refused");
      }
      assertThat(OwnSockets.inodes()).isSubsetOf(before);
    }
  }

  @Test
  void oneCookieMakesAndChecksHandles() throws Exception {
    try (Ranks ranks = new Ranks(2, "NCCL_SOCKET_MAGIC", "0x1234");
        ServedRank plain = ReferenceRank.start()) {
      String handle = listen(ranks.get(0));
      assertThat(TransportHandle.decode(Hex.decode(handle)).cookie()).isEqualTo(0x1234);
      ranks.all(rank -> "check handle=" + handle);
      assertThat(plain.error("check handle=" + handle)).contains("0x1234", "NCCL_SOCKET_MAGIC");
      for (String bad : List.of(listen(plain), "00".repeat(128), handle.substring(0, 8))) {
        ranks.get(1).error("check handle=" + bad);
        ranks.get(1).error("connect as=1 handle=" + bad);
      }
      pair(ranks.get(0), ranks.get(1), handle);
      assertCarries(ranks, 10);
    }
  }
}
