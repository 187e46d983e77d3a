package io.github.commskit.agent.internal.proc;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ProcParsersTest {
  private static final String TCP_ROW =
      "   0: 0100007F:1F90 0900A8C0:C350 08 00000010:00000003 00:00000000 00000000     0        0"
          + " 77 1 0\n";

  private static String stat(String name) {
    return "42 (" + name + ") S 7 42 41 0 -1 4194560 1 0 0 0 30 12 0 0 20 0 3 0 9001 100 10\n";
  }

  @Test
  void readsAStatLineWhateverTheName() {
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      String name =
          random
              .ints(random.nextInt(15), 0, 6)
              .mapToObj(index -> "() \nR1".substring(index, index + 1))
              .collect(Collectors.joining());
      assertThat(Stat.parse(stat(name))).contains(new Stat(42, name, 'S', 7, 41, 42, 9001));
    }
  }

  @Test
  void readsOnlyTheWantedSockets() {
    assertThat(SocketTable.parse("tcp", TCP_ROW, Set.of("77")))
        .isEqualTo(
            Map.of(
                "77",
                new SocketState(
                    "tcp",
                    new Endpoint("127.0.0.1", 8080),
                    new Endpoint("192.168.0.9", 50000),
                    "CLOSE_WAIT",
                    16,
                    3)));
    assertThat(SocketTable.parse("tcp", TCP_ROW, Set.of("78"))).isEmpty();
  }

  @Test
  void damagedTextNeverThrows() {
    Random random = new Random(2);
    for (int round = 0; round < 5000; round++) {
      assertThat(SocketTable.parse("tcp", damaged(TCP_ROW, random), Set.of("77")).keySet())
          .isSubsetOf("77");
      assertThat(Stat.parse(damaged(stat("rank"), random))).isNotNull();
    }
  }

  private static String damaged(String text, Random random) {
    int from = random.nextInt(text.length());
    return text.substring(0, from)
        + " :-)(F".charAt(random.nextInt(6))
        + text.substring(Math.min(text.length(), from + random.nextInt(12)));
  }

  @Test
  @SuppressWarnings("try")
  void seesARealListenerAndItsAcceptQueue() throws IOException {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    try (ServerSocket listener = new ServerSocket(0, 5, loopback);
        Socket waiting = new Socket(loopback, listener.getLocalPort())) {
      Observation self = Observer.observe(List.of((int) ProcessHandle.current().pid()), true, true);

      assertThat(self.sockets())
          .filteredOn(
              socket ->
                  socket.isTcpListener()
                      && socket.local().equals(new Endpoint("127.0.0.1", listener.getLocalPort())))
          .singleElement()
          .extracting(SocketState::receiveQueue)
          .isEqualTo(1L);
      assertThat(self.processes().get(0).threads()).isNotEmpty();
    }
  }
}
