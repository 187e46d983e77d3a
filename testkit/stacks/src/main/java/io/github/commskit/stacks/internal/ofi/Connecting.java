package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.ofi.Endpoint.Transfer;
import java.io.IOException;

/**
 * The side that connects: it sends its message to the listener, awaits the response, and then
 * writes.
 */
final class Connecting implements Connection {
  private final ResourceStack parts = new ResourceStack();
  private final Rails rails;
  private final Endpoint endpoint;
  private final long peer;
  private final Transfer message;
  private final Transfer response;
  private boolean greeted;
  private long dataTag;

  Connecting(OfiTransport transport, Handle listener) throws IOException {
    rails = transport.rails;
    try {
      endpoint = transport.shareEndpoint(parts);
      Handle own = transport.newHandle(endpoint);
      peer = endpoint.addPeer(listener.name, parts);
      response = parts.own(endpoint.receive(own.controlTag(), ConnectMessage.BYTES));
      message =
          parts.own(
              endpoint.send(peer, listener.controlTag(), new ConnectMessage(own, rails).encode()));
    } catch (IOException e) {
      throw parts.closeAfter(e);
    }
  }

  @Override
  public boolean step(Deadline deadline) throws IOException {
    if (!greeted) {
      greeted = message.advance();
      return false;
    }
    if (!response.advance()) {
      return false;
    }
    ConnectMessage answer = ConnectMessage.decode(response.received());
    rails.requireSame(answer.rails());
    dataTag = answer.sender().tag;
    message.close();
    response.close();
    return true;
  }

  @Override
  public void write(byte[] data, Deadline deadline) throws IOException {
    try (Transfer message = endpoint.send(peer, dataTag, data)) {
      message.await(deadline, "the peer to take a message");
    }
  }

  @Override
  public byte[] read(int maxBytes, Deadline deadline) throws IOException {
    throw new IOException("only the side that accepted can read");
  }

  @Override
  public void close() throws IOException {
    parts.close();
  }
}
