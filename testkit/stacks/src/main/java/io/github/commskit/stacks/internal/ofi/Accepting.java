package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.ofi.Endpoint.Transfer;
import io.github.commskit.stacks.internal.ofi.OfiTransport.OfiListener;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The side that accepts: it awaits the connect message, responds with a tag for the data, and
 * reads.
 */
final class Accepting implements Connection {
  private final ResourceStack parts = new ResourceStack();
  private final OfiListener listener;
  private final Rails rails;
  private final Endpoint endpoint;
  private final Handle own;
  private final Transfer message;
  private @Nullable Transfer response;
  private Rails peerRails;

  Accepting(OfiTransport transport, OfiListener listener) throws IOException {
    this.listener = listener;
    rails = transport.rails;
    peerRails = rails;
    try {
      endpoint = transport.shareEndpoint(parts);
      own = transport.newHandle(endpoint);
      message = parts.own(endpoint.receive(listener.handle.controlTag(), ConnectMessage.BYTES));
    } catch (IOException e) {
      throw parts.closeAfter(e);
    }
  }

  @Override
  public boolean step(Deadline deadline) throws IOException {
    if (response == null) {
      awaitGreeting();
      return false;
    }
    if (!response.advance()) {
      return false;
    }
    response.close();
    // A peer that is refused gets the response too, from which it learns why.
    rails.requireSame(peerRails);
    return true;
  }

  private void awaitGreeting() throws IOException {
    if (listener.closed) {
      throw new IOException("the listener is closed");
    }
    if (message.advance()) {
      ConnectMessage received = ConnectMessage.decode(message.received());
      message.close();
      peerRails = received.rails();
      long peer = endpoint.addPeer(received.sender().name, parts);
      byte[] answer = new ConnectMessage(own, rails).encode();
      response = parts.own(endpoint.send(peer, received.sender().controlTag(), answer));
    }
  }

  @Override
  public void write(byte[] data, Deadline deadline) throws IOException {
    throw new IOException("only the side that connected can write");
  }

  @Override
  public byte[] read(int maxBytes, Deadline deadline) throws IOException {
    try (Transfer message = endpoint.receive(own.tag, maxBytes)) {
      message.await(deadline, "a message");
      return message.received();
    }
  }

  @Override
  public void close() throws IOException {
    listener.hasConnection = false;
    parts.close();
  }
}
