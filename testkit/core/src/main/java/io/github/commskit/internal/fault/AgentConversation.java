package io.github.commskit.internal.fault;

import io.github.commskit.Conversation;
import io.github.commskit.Fault;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.protocol.Hex;
import java.io.ByteArrayOutputStream;

/** A connection that an agent holds for the kit. */
final class AgentConversation implements Conversation {
  private final AgentClient agent;
  private final int connection;
  private final Fault open;
  private final ByteArrayOutputStream received = new ByteArrayOutputStream();
  private boolean ended;

  AgentConversation(AgentClient agent, int connection, Fault open) {
    this.agent = agent;
    this.connection = connection;
    this.open = open;
  }

  @Override
  public void send(byte[] bytes) {
    if (!ended) {
      Command.Received input = agent.call(new Command.Converse(connection, Hex.encode(bytes)));
      received.writeBytes(Hex.decode(input.hex()));
      ended = input.ended();
    }
  }

  @Override
  public byte[] received() {
    send(new byte[0]);
    return received.toByteArray();
  }

  @Override
  public boolean hasEnded() {
    send(new byte[0]);
    return ended;
  }

  @Override
  public void close() {
    ended = true;
    open.undo();
  }
}
