package io.github.commskit.stacks.internal.verbs;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.FrameChannel;
import io.github.commskit.stacks.internal.net.HelloConnector;
import io.github.commskit.stacks.internal.net.HelloEndpoint;
import io.github.commskit.stacks.internal.net.HelloListener;
import io.github.commskit.stacks.internal.net.OnePeerListener;
import io.github.commskit.wire.nccl.SocketType;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * RDMA writes on a reliable connection that is set up over TCP. After the hello the connector sends
 * its queue pair's details, the acceptor sends its own, and the connector confirms with an empty
 * frame. Each step makes one stage.
 */
final class VerbsTransport implements Transport {
  private final HelloEndpoint endpoint;

  /** Opened once and kept, as the one thing that outlives connections. */
  private final Device device;

  private VerbsTransport(HelloEndpoint endpoint) throws IOException {
    this.endpoint = endpoint;
    this.device = Device.open(endpoint.localAddress());
  }

  /** Typed as the interface, so that verifying the caller does not load this class. */
  static Transport create(EventLoop loop, Map<String, String> environment) throws IOException {
    return new VerbsTransport(new HelloEndpoint(loop, environment, SocketType.NET_IB));
  }

  @Override
  public void check(byte[] handle) throws IOException {
    endpoint.check(handle);
  }

  @Override
  public Listener listen(Deadline deadline) throws IOException {
    return new VerbsListener(device, endpoint.listen());
  }

  @Override
  public Connection connect(byte[] handle, Deadline deadline) throws IOException {
    HelloConnector connector = endpoint.connect(handle);
    return new Connecting(device, connector);
  }

  private abstract static class VerbsConnection implements Connection {
    final Device device;
    final ResourceStack parts = new ResourceStack();
    @Nullable FrameChannel control;
    @Nullable SlotRing ring;

    VerbsConnection(Device device) {
      this.device = device;
    }

    @Override
    public void close() throws IOException {
      parts.close();
    }
  }

  private static final class Connecting extends VerbsConnection {
    private final HelloConnector connector;

    Connecting(Device device, HelloConnector connector) {
      super(device);
      this.connector = parts.own(connector);
    }

    @Override
    public boolean step(Deadline deadline) throws IOException {
      if (control == null) {
        control = connector.step();
        return false;
      }
      if (ring == null) {
        ring = new SlotRing(device, control, parts);
        control.send(ring.details().encode());
        return false;
      }
      byte[] peer = control.poll(QueuePairInfo.BYTES);
      if (peer == null) {
        return false;
      }
      ring.connect(QueuePairInfo.decode(peer));
      control.send(new byte[0]);
      return true;
    }

    @Override
    public void write(byte[] data, Deadline deadline) throws IOException {
      Objects.requireNonNull(ring).write(data, deadline);
    }

    @Override
    public byte[] read(int maxBytes, Deadline deadline) throws IOException {
      throw new IOException("only the side that accepted can read");
    }
  }

  private static final class VerbsListener extends OnePeerListener {
    private final Device device;

    VerbsListener(Device device, HelloListener peers) {
      super(peers);
      this.device = device;
    }

    @Override
    protected Connection beginAccept() {
      return new Accepting(this);
    }
  }

  private static final class Accepting extends VerbsConnection {
    private final VerbsListener listener;

    Accepting(VerbsListener listener) {
      super(listener.device);
      this.listener = listener;
    }

    @Override
    public boolean step(Deadline deadline) throws IOException {
      if (control == null) {
        FrameChannel peer = listener.poll();
        control = peer == null ? null : parts.own(peer);
        return false;
      }
      if (ring != null) {
        return control.poll(0) != null;
      }
      byte[] frame = control.poll(QueuePairInfo.BYTES);
      if (frame != null) {
        QueuePairInfo peer = QueuePairInfo.decode(frame);
        ring = new SlotRing(device, control, parts);
        ring.connect(peer);
        control.send(ring.details().encode());
      }
      return false;
    }

    @Override
    public void write(byte[] data, Deadline deadline) throws IOException {
      throw new IOException("only the side that connected can write");
    }

    @Override
    public byte[] read(int maxBytes, Deadline deadline) throws IOException {
      return Objects.requireNonNull(ring).read(maxBytes, deadline);
    }

    @Override
    public void close() throws IOException {
      listener.release();
      super.close();
    }
  }
}
