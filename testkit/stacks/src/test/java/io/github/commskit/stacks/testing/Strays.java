package io.github.commskit.stacks.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.nccl.CheckIn;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Peers that have no business at a listener. The silent ones stay until this is closed. */
public final class Strays implements AutoCloseable {
  private final List<Socket> staying = new ArrayList<>();

  /** Sends every kind, and checks that the listener hangs up on those it can tell are wrong. */
  public void visit(InetSocketAddress listener, Hello hello, WireProfile profile)
      throws IOException {
    byte[] valid = hello.encode();
    byte[] junk = new byte[4096];
    new Random(listener.getPort()).nextBytes(junk);
    for (int bytes : new int[] {0, 3, Hello.COOKIE_BYTES, Hello.BYTES}) {
      staying.add(connect(listener, Arrays.copyOf(valid, bytes)));
      try (Socket leaving = connect(listener, Arrays.copyOf(valid, bytes))) {
        leaving.shutdownOutput();
        assertHungUpOn(leaving);
      }
    }
    try (Socket resetting = connect(listener, new byte[0])) {
      resetting.setSoLinger(true, 0);
    }
    for (byte[] wrong :
        List.of(
            junk,
            "GET / HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.UTF_8),
            new Hello(hello.cookie(), SocketType.UNKNOWN).encode(),
            Frames.concat(valid, Frames.header(1 << 20)),
            Frames.concat(valid, Frames.header(-1)),
            Frames.concat(valid, Frames.header(0)),
            Frames.concat(
                valid, Frames.frame(new CheckIn(3, 3, listener, listener).encode(profile))))) {
      try (Socket socket = connect(listener, wrong)) {
        assertHungUpOn(socket);
      }
    }
  }

  public static Socket connect(InetSocketAddress listener, byte[] bytes) throws IOException {
    Socket socket = new Socket(listener.getAddress(), listener.getPort());
    socket.setSoTimeout(10_000);
    socket.getOutputStream().write(bytes);
    return socket;
  }

  /** Reads to the end; a socket that stays open makes this time out. */
  public static void assertHungUpOn(Socket socket) throws IOException {
    try {
      socket.getInputStream().readAllBytes();
    } catch (SocketException e) {
      assertThat(e).hasMessageContaining("reset");
    }
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : staying) {
      socket.close();
    }
  }
}
