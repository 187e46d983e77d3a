package io.github.commskit.stacks.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.testing.ServedRank;
import io.github.commskit.stacks.testing.OwnSockets;
import io.github.commskit.stacks.testing.Ranks;
import io.github.commskit.stacks.testing.ReferenceRank;
import io.github.commskit.stacks.testing.Strays;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireProfile;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Hex;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class BootstrapTest {
  static List<String> wires() {
    return List.of(
        "mscclpp",
        "rccl",
        "nccl-2.16.2",
        "nccl-2.22.3",
        "nccl-2.23.4",
        "nccl-2.26.2",
        "nccl-2.32.3");
  }

  @ParameterizedTest
  @MethodSource("wires")
  void jobsOfEverySmallSizeWorkAndLeaveNothing(String wire) throws Exception {
    for (int size = 1; size <= 5; size++) {
      try (Ranks ranks = new Ranks(size, "COMMS_WIRE", wire)) {
        ranks.join();
        ranks.all(rank -> "leave");
        Set<String> before = OwnSockets.inodes();
        ranks.join();
        ranks.assertWorking();
        ranks.assertWorking();
        assertThat(ranks.all(rank -> "allgather data=").get(0).bytes("data")).isEmpty();
        ranks.all(rank -> "leave");
        assertThat(OwnSockets.inodes()).isSubsetOf(before);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("wires")
  void straysAtEveryListenerNeitherDisturbNorLeak(String wire) throws Exception {
    WireProfile profile = WireProfile.parse(wire).orElseThrow();
    try (Ranks ranks = new Ranks(3, "COMMS_WIRE", wire)) {
      ranks.join();
      ranks.all(rank -> "leave");
      Set<String> before = OwnSockets.inodes();
      try (Strays strays = new Strays()) {
        String id = ranks.root();
        Hello hello = UniqueId.decode(Hex.decode(id)).hello();
        ranks.get(0).send(ranks.joinRequest(id, 0));
        ranks.get(1).send(ranks.joinRequest(id, 1));
        int perRank = profile.isMscclpp() ? 2 : profile.hasOwnMessageListener() ? 4 : 3;
        Deadline opening = Deadline.afterMillis(10_000);
        while (OwnSockets.listenersSince(before).size() < 1 + 2 * perRank) {
          opening.check("the ranks to listen");
        }
        for (InetSocketAddress listener : OwnSockets.listenersSince(before)) {
          strays.visit(listener, hello, profile);
        }
        ranks.get(2).send(ranks.joinRequest(id, 2));
        ranks.allOk();
        assertThat(OwnSockets.listenersSince(before)).hasSize(profile.isMscclpp() ? 3 : 6);
        for (InetSocketAddress listener : OwnSockets.listenersSince(before)) {
          strays.visit(listener, hello, profile);
        }
        ranks.assertWorking();
        ranks.all(rank -> "leave");
      }
      assertThat(OwnSockets.inodes()).isSubsetOf(before);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mscclpp", "nccl-2.22.3", "nccl-2.32.3"})
  void messagesAreMatchedByPeerAndTagInOrder(String wire) throws Exception {
    try (Ranks ranks = new Ranks(3, "COMMS_WIRE", wire)) {
      ranks.join();
      ranks.get(2).ok("send peer=0 tag=5 data=ff");
      for (int i = 10; i < 50; i++) {
        ranks.get(1).ok("send peer=0 tag=5 data=" + i);
      }
      ranks.get(1).ok("send peer=0 tag=6 data=");
      for (String data : List.of("01", "02")) {
        ranks.get(2).ok("send peer=0 tag=0 data=" + data);
      }
      for (String data : List.of("01", "02")) {
        assertThat(ranks.get(0).ok("recv peer=2 tag=0 bytes=1").text("data")).isEqualTo(data);
      }
      ranks.get(1).ok("leave");
      assertThat(ranks.get(0).ok("recv peer=1 tag=6 bytes=0").bytes("data")).isEmpty();
      for (int i = 10; i < 50; i++) {
        assertThat(ranks.get(0).ok("recv peer=1 tag=5 bytes=1").text("data")).isEqualTo("" + i);
      }
      assertThat(ranks.get(0).error("recv peer=2 tag=5 bytes=0"))
          .isEqualTo("the message from rank 2 with tag 5 has 1 bytes where at most 0 fit");
      assertThat(ranks.get(2).error("send peer=3 tag=0 data=")).contains("rank 3 is out of range");
    }
  }

  @Test
  void anUnclaimedMessageFailsLeaveUnlessAborted() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      ranks.join();
      ranks.all(rank -> "send peer=" + (1 - rank) + " tag=1 data=01");
      ranks.all(rank -> "send peer=" + (1 - rank) + " tag=2 data=02");
      ranks.all(rank -> "recv peer=" + (1 - rank) + " tag=2 bytes=1");
      assertThat(ranks.get(0).error("leave")).contains("unclaimed", "rank 1 with tag 1");
      ranks.get(1).ok("abort");
      ranks.get(1).ok("leave");
      ranks.join();
      ranks.assertWorking();
    }
  }

  @ParameterizedTest
  @MethodSource("wires")
  void aSubsetWorksWithoutTheOthers(String wire) throws Exception {
    try (Ranks ranks = new Ranks(4, "COMMS_WIRE", wire)) {
      ranks.join();
      List<Integer> group = List.of(0, 1, 3);
      for (int rank : group) {
        ranks.get(rank).send("allgather ranks=0,1,3 data=0" + rank);
        ranks.get(rank).send("barrier ranks=0,1,3");
      }
      for (int rank : group) {
        assertThat(ranks.get(rank).nextOk().text("data")).isEqualTo("000103");
        ranks.get(rank).nextOk();
      }
      ranks.assertWorking();
      assertThat(ranks.get(2).error("barrier ranks=0,1")).contains("rank 2 is not in the group");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mscclpp", "nccl-2.32.3"})
  void theRingsOfASubsetDoNotOvertakeEachOther(String wire) throws Exception {
    try (Ranks ranks = new Ranks(3, "COMMS_WIRE", wire)) {
      ranks.join();
      for (int round = 100; round < 400; round++) {
        for (int rank = 0; rank < 3; rank++) {
          ranks.get(rank).send("allgather ranks=0,1,2 data=" + rank + round);
        }
      }
      for (int round = 100; round < 400; round++) {
        for (Fields result : ranks.allOk()) {
          assertThat(result.text("data")).isEqualTo("0%1$d1%1$d2%1$d".formatted(round));
        }
      }
    }
  }

  @Test
  void slicesLargerThanTheSocketBuffersDoNotDeadlock() throws Exception {
    byte[] all = new byte[3 * (6 << 20)];
    new Random(4).nextBytes(all);
    try (Ranks ranks = new Ranks(3)) {
      ranks.join();
      for (Fields result :
          ranks.all(
              rank ->
                  "allgather data="
                      + Hex.encode(
                          Arrays.copyOfRange(all, rank * (6 << 20), (rank + 1) * (6 << 20))))) {
        assertThat(Arrays.mismatch(result.bytes("data"), all)).isEqualTo(-1);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "localhost", "[::1]"})
  void ranksMayJoinAtAnAddressBeforeTheRootExists(String host) throws Exception {
    assumeTrue(
        !host.startsWith("[")
            || NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null);
    String address = " address=" + host + ":" + OwnSockets.freePort() + " size=2";
    try (Ranks ranks = new Ranks(2)) {
      assertThat(ranks.get(1).error("join rank=1 timeout=100" + address))
          .contains("timed out", "refused");
      ranks.get(1).ok("leave");
      ranks.get(1).send("join rank=1" + address);
      ranks.get(0).ok("root" + address);
      ranks.get(0).send("join rank=0" + address);
      ranks.allOk();
      ranks.assertWorking();
    }
  }

  @Test
  void wrongCheckInsAreRefusedByName() throws Exception {
    try (Ranks ranks = new Ranks(2);
        ServedRank other = ReferenceRank.start()) {
      String id = ranks.root();
      assertThat(other.error("join id=" + id + " rank=1 size=3"))
          .contains("wrong job size: rank 1 says 3 and the root 2");
      assertThat(ranks.get(0).error(ranks.joinRequest(id, 0) + " timeout=300"))
          .contains("timed out", "still awaits ranks [1]");
      assertThat(ranks.get(1).error(ranks.joinRequest(id, 0))).contains("duplicate rank 0");
      assertThat(ranks.get(0).error("root size=2")).contains("leave first");
    }
  }

  @Test
  void abortAndDeadlinesEndEveryWaitAndANewJobWorks() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      ranks.join();
      for (String request : List.of("barrier", "allgather data=00", "recv peer=1 tag=0 bytes=1")) {
        assertThat(ranks.get(0).error(request + " timeout=50"))
            .contains("timed out after 50 ms", "rank 1");
        assertThat(ranks.get(0).error(request)).contains("only leave can follow");
        ranks.all(rank -> "abort");
        ranks.all(rank -> "leave");
        ranks.join();
      }
      ranks.all(rank -> "leave");
      Set<String> before = OwnSockets.inodes();
      ranks.get(0).send(ranks.joinRequest(ranks.root(), 0));
      assertThat(ranks.get(0).error("abort")).startsWith("aborted while waiting");
      ranks.get(0).nextOk();
      ranks.get(0).ok("leave");
      assertThat(OwnSockets.inodes()).isSubsetOf(before);
      ranks.join();
      ranks.assertWorking();
    }
  }

  @Test
  void aCheckInThatIsResetIsSentAgain() throws Exception {
    try (ServedRank rank = ReferenceRank.start();
        ServerSocket root = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      root.setSoTimeout(10_000);
      rank.send("join rank=1 size=2 address=127.0.0.1:" + root.getLocalPort());
      List<byte[]> attempts = new ArrayList<>();
      while (attempts.size() < 3) {
        try (Socket attempt = root.accept()) {
          attempts.add(attempt.getInputStream().readAllBytes());
          attempt.setSoLinger(true, 0);
        }
      }
      assertThat(attempts.get(2)).hasSize(12 + 4 + 176).isEqualTo(attempts.get(0));
      rank.send("abort");
    }
  }

  @Test
  void aJobLargeEnoughToStaggerWorks() throws Exception {
    try (Ranks ranks = new Ranks(130, "COMMS_WIRE", "mscclpp")) {
      ranks.join();
      assertThat(ranks.all(rank -> "allgather data=07").get(129).text("data"))
          .isEqualTo("07".repeat(130));
    }
  }
}
