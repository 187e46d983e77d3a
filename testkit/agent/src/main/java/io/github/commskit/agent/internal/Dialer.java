package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Visit;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The connections that the agent makes to ranks, as a stray. */
final class Dialer {
  private final Map<Integer, SocketChannel> staying = new ConcurrentHashMap<>();

  Endpoint dial(Command.Dial command) throws IOException {
    SocketChannel channel = Visit.network(command.anchor(), SocketChannel::open);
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

  Command.Heard converse(Command.Converse command) throws IOException {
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
    return new Command.Heard(HexFormat.of().formatHex(input.array(), 0, input.position()), ended);
  }

  boolean hangUp(int connection) throws IOException {
    SocketChannel channel = staying.remove(connection);
    if (channel != null) {
      channel.close();
    }
    return channel != null;
  }

  void hangUpAll() throws IOException {
    for (int connection : List.copyOf(staying.keySet())) {
      hangUp(connection);
    }
  }
}
