package io.github.commskit.stacks.internal.socket;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.FrameChannel;
import io.github.commskit.stacks.internal.net.HelloConnector;
import io.github.commskit.stacks.internal.net.HelloEndpoint;
import io.github.commskit.stacks.internal.net.HelloListener;
import io.github.commskit.stacks.internal.net.OnePeerListener;
import io.github.commskit.wire.nccl.SocketType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Framed messages over TCP. After the handshake, the side that accepts confirms with an empty
 * frame.
 */
public final class SocketTransport implements Transport {
  private final HelloEndpoint endpoint;

  public SocketTransport(EventLoop loop, Map<String, String> environment) {
    this.endpoint = new HelloEndpoint(loop, environment, SocketType.NET_SOCKET);
  }

  @Override
  public Listener listen(Deadline deadline) throws IOException {
    return new SocketListener(endpoint.listen());
  }

  @Override
  public void check(byte[] handle) throws IOException {
    endpoint.check(handle);
  }

  @Override
  public Connection connect(byte[] handle, Deadline deadline) throws IOException {
    return new Connecting(endpoint.connect(handle));
  }

  private abstract static class SocketConnection implements Connection {
    @Nullable FrameChannel channel;

    @Override
    public void write(byte[] data, Deadline deadline) throws IOException {
      Objects.requireNonNull(channel).write(data, deadline);
    }

    @Override
    public byte[] read(int maxBytes, Deadline deadline) throws IOException {
      return Objects.requireNonNull(channel).read(maxBytes, deadline);
    }

    @Override
    public void writeBatch(List<byte[]> messages, List<Integer> tags, Deadline deadline)
        throws IOException {
      for (int i = 0; i < messages.size(); i++) {
        if (i + 1 < messages.size()) {
          Objects.requireNonNull(channel).send(messages.get(i));
        } else {
          write(messages.get(i), deadline);
        }
      }
    }

    @Override
    public List<byte[]> readBatch(
        List<Integer> maxBytes, List<Integer> tags, boolean flush, Deadline deadline)
        throws IOException {
      List<byte[]> messages = new ArrayList<>();
      for (int room : maxBytes) {
        messages.add(read(room, deadline));
      }
      return messages;
    }
  }

  private static final class Connecting extends SocketConnection {
    private final HelloConnector connector;

    Connecting(HelloConnector connector) {
      this.connector = connector;
    }

    @Override
    public boolean step(Deadline deadline) throws IOException {
      if (channel == null) {
        channel = connector.step();
        return false;
      }
      return channel.poll(0) != null;
    }

    @Override
    public void close() throws IOException {
      connector.close();
    }
  }

  private static final class SocketListener extends OnePeerListener {
    SocketListener(HelloListener peers) {
      super(peers);
    }

    @Override
    protected Connection beginAccept() {
      return new Accepting(this);
    }
  }

  private static final class Accepting extends SocketConnection {
    private final SocketListener listener;

    Accepting(SocketListener listener) {
      this.listener = listener;
    }

    @Override
    public boolean step(Deadline deadline) throws IOException {
      if (channel == null) {
        channel = listener.poll();
        return false;
      }
      channel.send(new byte[0]);
      return true;
    }

    @Override
    public void close() throws IOException {
      listener.release();
      if (channel != null) {
        channel.close();
      }
    }
  }
}
