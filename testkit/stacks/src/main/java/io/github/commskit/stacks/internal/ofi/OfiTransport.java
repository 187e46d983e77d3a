package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.net.InterfaceChoice;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tagged messages on one libfabric endpoint, which is open while anything uses it. */
final class OfiTransport implements Transport {
  final Rails rails;

  private final Libfabric libfabric;
  private @Nullable Endpoint endpoint;

  /** Tags are not reused and start anywhere, so a stale handle or message matches nothing. */
  private long tags = System.nanoTime();

  private OfiTransport(Rails rails, Libfabric libfabric) {
    this.rails = rails;
    this.libfabric = libfabric;
  }

  /** Typed as the interface, so that verifying the caller does not load this class. */
  static Transport open(String provider, Map<String, String> environment) throws IOException {
    Rails rails = Rails.of(environment);
    InetAddress address =
        InterfaceChoice.of(environment, InterfaceChoice.NCCL_VARIABLE).choose(null);
    return new OfiTransport(rails, new Libfabric(provider, address));
  }

  @Override
  public void check(byte[] handle) throws IOException {
    Handle.decode(handle);
  }

  @Override
  public Listener listen(Deadline deadline) throws IOException {
    ResourceStack parts = new ResourceStack();
    try {
      return new OfiListener(newHandle(shareEndpoint(parts)), parts);
    } catch (IOException e) {
      throw parts.closeAfter(e);
    }
  }

  @Override
  public Connection connect(byte[] handle, Deadline deadline) throws IOException {
    return new Connecting(this, Handle.decode(handle));
  }

  Endpoint shareEndpoint(ResourceStack owner) throws IOException {
    if (endpoint == null || !endpoint.isOpen()) {
      endpoint = Endpoint.open(libfabric);
    }
    return endpoint.share(owner);
  }

  Handle newHandle(Endpoint at) throws IOException {
    return new Handle(at.name(), Math.floorMod(tags++, Handle.LARGEST_TAG) + 1);
  }

  /** A tag at which one connector at a time is awaited. */
  final class OfiListener implements Listener {
    final Handle handle;
    boolean hasConnection;
    boolean closed;

    private final ResourceStack parts;

    private OfiListener(Handle handle, ResourceStack parts) {
      this.handle = handle;
      this.parts = parts;
    }

    @Override
    public byte[] handle() {
      return handle.encode();
    }

    @Override
    public Connection accept(Deadline deadline) throws IOException {
      if (hasConnection) {
        throw new IOException("this listener has a connection already");
      }
      Connection connection = new Accepting(OfiTransport.this, this);
      hasConnection = true;
      return connection;
    }

    @Override
    public void close() throws IOException {
      closed = true;
      parts.close();
    }
  }
}
