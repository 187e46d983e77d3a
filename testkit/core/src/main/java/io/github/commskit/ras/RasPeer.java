package io.github.commskit.ras;

import io.github.commskit.Conversation;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Port;
import io.github.commskit.StackFailure;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.ras.RasCodec;
import io.github.commskit.wire.ras.RasMessage;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Hashes;
import io.github.commskit.wire.ras.RasMessage.Init;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A scripted peer on one connection to a rank's RAS peer port. It sends only what it is told to.
 */
public final class RasPeer implements AutoCloseable {
  private final Job job;
  private final Port port;
  private final int versionCode;
  private final Conversation talk;
  private final List<RasMessage> unread = new ArrayList<>();
  private int decodedBytes;

  RasPeer(Job job, Port port, int versionCode, long cookie) {
    this.job = job;
    this.port = port;
    this.versionCode = versionCode;
    this.talk = port.connect();
    talk.send(new Hello(cookie, SocketType.RAS).encode());
  }

  public void send(RasMessage message) {
    talk.send(Frames.frame(RasCodec.encode(message)));
  }

  /**
   * Begins the handshake as a peer that knows nobody, and waits for the reply. The rank may dial
   * the address: give one of the job's, or one from {@link RasNetwork#addressBelow} and its kin.
   *
   * @return nothing if the rank closes with no reply
   */
  public Optional<Ack> introduce(InetSocketAddress address) {
    send(new Init(versionCode, address, Hashes.EMPTY));
    return next(Ack.class);
  }

  /**
   * Takes the oldest message of a type, and waits for one. Having neither one nor the end of the
   * connection in time fails the scenario.
   *
   * @return nothing if the rank closes first
   */
  public <T extends RasMessage> Optional<T> next(Class<T> type) {
    String name = "a RAS " + type.getSimpleName();
    if (!job.happensWithin(name, job.timeout(), () -> has(type) || talk.hasEnded())) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "ras-message-in-time",
          port.rank() + " neither sent " + name + " nor closed the connection");
    }
    decode();
    Optional<T> message = unread.stream().filter(type::isInstance).map(type::cast).findFirst();
    message.ifPresent(unread::remove);
    return message;
  }

  /** Whether a message of this type has come and has not been taken. */
  public boolean has(Class<? extends RasMessage> type) {
    decode();
    return unread.stream().anyMatch(type::isInstance);
  }

  /** Waits for the rank to close the connection, and says whether it did. */
  public boolean getsClosed() {
    return job.happensWithin("the RAS connection to close", job.timeout(), talk::hasEnded);
  }

  private void decode() {
    ByteBuffer stream = Frames.wrap(talk.received()).position(decodedBytes);
    while (stream.remaining() >= Frames.HEADER_BYTES) {
      int length = stream.getInt();
      if (length < 0) {
        throw malformed("its length is " + length);
      }
      if (length > stream.remaining()) {
        return;
      }
      byte[] body = new byte[length];
      decodedBytes = stream.get(body).position();
      try {
        unread.add(RasCodec.decode(body));
      } catch (WireFormatException e) {
        throw malformed(String.valueOf(e.getMessage()));
      }
    }
  }

  private StackFailure malformed(String reason) {
    return new StackFailure(
        FailureKind.WRONG_DATA,
        "ras-message-form",
        port.rank() + " sent a malformed RAS message: " + reason);
  }

  @Override
  public void close() {
    talk.close();
  }
}
