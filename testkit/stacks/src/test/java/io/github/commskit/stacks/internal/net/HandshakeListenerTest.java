package io.github.commskit.stacks.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.testing.Strays;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketType;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandshakeListenerTest {
  private static final byte[] HELLO = new Hello(1, SocketType.BOOTSTRAP).encode();

  private static HandshakeListener open(EventLoop loop, QueuedRoute arrivals, long handshakeMillis)
      throws IOException {
    synchronized (loop) {
      HandshakeListener gate =
          new HandshakeListener(
              loop, "test", new InetSocketAddress("127.0.0.1", 0), List.of(arrivals));
      gate.allowMillis(handshakeMillis);
      return gate;
    }
  }

  @Test
  void dropsASilentPeerAtItsDeadline() throws IOException {
    try (EventLoop loop = EventLoop.start();
        Socket silent =
            Strays.connect(open(loop, new QueuedRoute(HELLO, 1), 50).address(), new byte[0])) {
      assertThat(silent.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void aCrowdOfSilentPeersIsBoundedAndKeepsNobodyOut() throws IOException {
    List<Socket> crowd = new ArrayList<>();
    QueuedRoute arrivals = new QueuedRoute(HELLO, 1);
    try (EventLoop loop = EventLoop.start()) {
      InetSocketAddress address = open(loop, arrivals, 60_000).address();
      while (crowd.size() < HandshakeListener.MAX_HANDSHAKES) {
        crowd.add(Strays.connect(address, new byte[0]));
      }
      crowd.add(Strays.connect(address, HELLO));
      assertThatThrownBy(() -> crowd.get(0).getInputStream().read()).hasMessageContaining("reset");
      Deadline deadline = Deadline.afterMillis(10_000);
      synchronized (loop) {
        while (arrivals.poll() == null) {
          loop.await(deadline, "the valid peer");
        }
      }
    } finally {
      for (Socket socket : crowd) {
        socket.close();
      }
    }
  }
}
