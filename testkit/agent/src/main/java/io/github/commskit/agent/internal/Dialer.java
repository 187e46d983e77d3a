package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Namespaces;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The connections that the agent makes to ranks, as a stray. */
final class Dialer {
  private static final int BACKLOG = 512;

  private final Map<Integer, SocketChannel> staying = new ConcurrentHashMap<>();

  private final Set<Integer> crowds = ConcurrentHashMap.newKeySet();

  private final Map<Integer, ServerSocketChannel> listeners = new ConcurrentHashMap<>();

  Endpoint listen(Command.Listen command) throws IOException {
    ServerSocketChannel listener = Namespaces.network(command.anchor(), ServerSocketChannel::open);
    listeners.put(command.connection(), listener);
    listener.bind(new InetSocketAddress(command.host(), 0), BACKLOG);
    return new Endpoint(command.host(), listener.socket().getLocalPort());
  }

  Command.CrowdResult sendCrowd(Command.SendCrowd crowd) throws IOException {
    crowds.add(crowd.connection());
    try {
      return Namespaces.network(
          crowd.anchor(),
          () -> SimulatedRanks.play(crowd, () -> crowds.contains(crowd.connection())));
    } finally {
      crowds.remove(crowd.connection());
    }
  }

  Endpoint dial(Command.Dial command) throws IOException {
    SocketChannel channel = Namespaces.network(command.anchor(), SocketChannel::open);
    boolean stays = false;
    try {
      Socket socket = channel.socket();
      socket.connect(
          new InetSocketAddress(command.target().host(), command.target().port()),
          command.timeoutMillis());
      Endpoint local =
          new Endpoint(socket.getLocalAddress().getHostAddress(), socket.getLocalPort());
      write(channel, HexFormat.of().parseHex(command.hex()));
      if (command.ending() == Command.Ending.RESET) {
        socket.setSoLinger(true, 0);
      } else if (command.ending() == Command.Ending.STAY) {
        staying.put(command.connection(), channel);
        stays = true;
      }
      return local;
    } finally {
      if (!stays) {
        channel.close();
      }
    }
  }

  /** Writes as much as the kernel takes at once: a listener owes a stray no reading. */
  private static void write(SocketChannel channel, byte[] bytes) throws IOException {
    channel.configureBlocking(false);
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    try {
      while (rest.hasRemaining()) {
        if (channel.write(rest) == 0) {
          return;
        }
      }
    } catch (IOException turnedAway) {
      // The listener has met the stray already, and closed on it.
    }
  }

  Command.Received converse(Command.Converse command) throws IOException {
    SocketChannel channel = staying.get(command.connection());
    if (channel == null) {
      throw new IOException("connection " + command.connection() + " is not open");
    }
    write(channel, HexFormat.of().parseHex(command.hex()));
    ByteBuffer input = ByteBuffer.allocate(64 << 10);
    boolean ended;
    try {
      ended = channel.read(input) < 0;
    } catch (IOException reset) {
      ended = true;
    }
    return new Command.Received(
        HexFormat.of().formatHex(input.array(), 0, input.position()), ended);
  }

  boolean hangUp(Command.HangUp command) throws IOException {
    try (SocketChannel channel = staying.remove(command.connection());
        ServerSocketChannel listener = listeners.remove(command.connection())) {
      if (channel != null && command.reset()) {
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      }
      return crowds.remove(command.connection()) || channel != null || listener != null;
    }
  }
}
