package io.github.commskit.it;

import io.github.commskit.rank.RankProgram;
import io.github.commskit.stacks.internal.RankMain;
import io.github.commskit.stacks.internal.ReferenceStack;
import io.github.commskit.stacks.internal.ras.RasEvents;
import io.github.commskit.stacks.internal.ras.RasInterceptor;
import io.github.commskit.stacks.internal.ras.RasSocket;
import io.github.commskit.wire.ras.RasMessage;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Death;
import io.github.commskit.wire.ras.RasMessage.Init;
import io.github.commskit.wire.ras.RasMessage.PeersUpdate;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A rank program for the RAS tests. Given a library, its even ranks are NCCL's and its odd ranks
 * the reference's. Otherwise it is the reference, with the defect that the running scenario must
 * catch.
 */
public final class RasRank {
  private RasRank() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 1 && Integer.parseInt(System.getenv("COMMS_RANK")) % 2 == 0) {
      RankMain.main(new String[] {"nccl", arguments[0]});
    } else {
      RasInterceptor defect =
          arguments.length == 0
              ? defectFor(System.getenv().getOrDefault("COMMS_SCENARIO", ""))
              : RasInterceptor.NONE;
      RankProgram.run(
          environment ->
              ReferenceStack.open(arguments.length == 0 ? deaf(environment) : environment, defect));
    }
  }

  /** The defects of ras.cookie and transport.rail-mismatch: a setting is not read. */
  private static Map<String, String> deaf(Map<String, String> environment) {
    Map<String, String> heard = new HashMap<>(environment);
    heard.keySet().removeAll(Set.of("NCCL_SOCKET_MAGIC", "COMMS_DATA_RAILS"));
    return heard;
  }

  private static RasInterceptor defectFor(String scenario) {
    return switch (scenario) {
      case "ras.tie-break" -> new ClosesTheOlderConnection();
      case "ras.dead-peer", "ras.frozen-peer", "ras.real-time.dead-peer" ->
          new KeepsDeathsToItself();
      case "ras.status" ->
          new Rewrites(
              message ->
                  message instanceof RasMessage.Reply ? new RasMessage.Unknown(99) : message);
      case "ras.handshake" ->
          new Rewrites(
              message ->
                  message instanceof PeersUpdate update
                      ? new PeersUpdate(RasMessage.Hashes.EMPTY, update.peers(), update.dead())
                      : message);
      case "ras.version-mismatch" ->
          new Rewrites(message -> message instanceof Ack ? new Ack(false) : message);
      case "ras.query-during-init" -> new CrashesOnAQuery();
      case "ras.returning-peer" -> new LetsTheDeadBackIn();
      case "stray.ras.hello-only" -> new KeepsAStraysSocket();
      default -> RasInterceptor.NONE;
    };
  }

  /** Passes everything on, but for what a subclass overrides. */
  private abstract static class Defect implements RasInterceptor, RasEvents {
    RasEvents protocol;

    @Override
    public RasEvents inbound(RasEvents events) {
      protocol = events;
      return this;
    }

    @Override
    public RasSocket outbound(RasSocket socket) {
      return new RasSocket() {
        @Override
        public void send(RasMessage message) {
          sending(this, message).ifPresent(socket::send);
        }

        @Override
        public void close() {
          if (closes(this)) {
            socket.close();
          }
        }
      };
    }

    Optional<RasMessage> sending(RasSocket socket, RasMessage message) {
      return Optional.of(message);
    }

    boolean closes(RasSocket socket) {
      return true;
    }

    @Override
    public void accepted(RasSocket socket) {
      protocol.accepted(socket);
    }

    @Override
    public void received(RasSocket socket, RasMessage message) {
      protocol.received(socket, message);
    }

    @Override
    public void lost(RasSocket socket) {
      protocol.lost(socket);
    }
  }

  /** Whatever the addresses are, so that two sides which connect at once close both connections. */
  private static final class ClosesTheOlderConnection extends Defect {
    private final Map<InetSocketAddress, RasSocket> latest = new HashMap<>();

    @Override
    public void received(RasSocket socket, RasMessage message) {
      if (message instanceof Init init) {
        Optional.ofNullable(latest.put(init.listener(), socket)).ifPresent(protocol::lost);
      }
      protocol.received(socket, message);
    }
  }

  private static final class Rewrites extends Defect {
    private final UnaryOperator<RasMessage> change;

    Rewrites(UnaryOperator<RasMessage> change) {
      this.change = change;
    }

    @Override
    Optional<RasMessage> sending(RasSocket socket, RasMessage message) {
      return Optional.of(change.apply(message));
    }
  }

  private static final class CrashesOnAQuery extends Defect {
    @Override
    public void received(RasSocket socket, RasMessage message) {
      if (message instanceof RasMessage.Query) {
        Runtime.getRuntime().halt(3);
      }
      protocol.received(socket, message);
    }
  }

  private static final class KeepsDeathsToItself extends Defect {
    @Override
    Optional<RasMessage> sending(RasSocket socket, RasMessage message) {
      if (message instanceof PeersUpdate update) {
        return Optional.of(new PeersUpdate(update.hashes(), update.peers(), List.of()));
      }
      return message instanceof Death ? Optional.empty() : Optional.of(message);
    }
  }

  /** Turns a peer away for its version alone. */
  private static final class LetsTheDeadBackIn extends Defect {
    private static final int VERSION = 23203;

    private final Set<RasSocket> rightVersion = new HashSet<>();
    private final Set<RasSocket> admitted = new HashSet<>();

    @Override
    public void received(RasSocket socket, RasMessage message) {
      if (message instanceof Init init && init.versionCode() == VERSION) {
        rightVersion.add(socket);
      }
      protocol.received(socket, message);
    }

    @Override
    Optional<RasMessage> sending(RasSocket socket, RasMessage message) {
      if (message.equals(new Ack(true)) && rightVersion.contains(socket)) {
        admitted.add(socket);
        return Optional.of(new Ack(false));
      }
      return Optional.of(message);
    }

    @Override
    boolean closes(RasSocket socket) {
      return !admitted.remove(socket);
    }
  }

  /** Never closes a socket on which no message has come. */
  private static final class KeepsAStraysSocket extends Defect {
    private final Set<RasSocket> mute = new HashSet<>();

    @Override
    public void accepted(RasSocket socket) {
      mute.add(socket);
      protocol.accepted(socket);
    }

    @Override
    public void received(RasSocket socket, RasMessage message) {
      mute.remove(socket);
      protocol.received(socket, message);
    }

    @Override
    boolean closes(RasSocket socket) {
      return !mute.contains(socket);
    }
  }
}
