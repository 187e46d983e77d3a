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
import java.util.stream.Stream;

/**
 * A rank program for the RAS tests. With {@code --mixed LIBRARY} its even ranks are NCCL's and its
 * odd ranks the reference's. Otherwise it is the reference, and each argument {@code NAME:SCENARIO}
 * plants a defect while that scenario runs.
 */
public final class RasRank {
  private RasRank() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("--mixed") && Integer.parseInt(System.getenv("COMMS_RANK")) % 2 == 0) {
      RankMain.main(new String[] {"nccl", arguments[1]});
      return;
    }
    String suffix = ":" + System.getenv("COMMS_SCENARIO");
    String defect =
        Stream.of(arguments)
            .filter(choice -> choice.endsWith(suffix))
            .map(choice -> choice.substring(0, choice.indexOf(':')))
            .findFirst()
            .orElse("");
    RankProgram.run(
        environment -> ReferenceStack.open(settings(defect, environment), interceptor(defect)));
  }

  private static Map<String, String> settings(String defect, Map<String, String> environment)
      throws IOException {
    Map<String, String> settings = new HashMap<>(environment);
    switch (defect) {
      case "ignores-socket-magic" -> settings.remove("NCCL_SOCKET_MAGIC");
      case "ignores-data-rails" -> settings.remove("COMMS_DATA_RAILS");
      case "declares-death-early" -> settings.put("NCCL_RAS_TIMEOUT_FACTOR", "0.05");
      case "client-port-keeps-stray" ->
          settings.put("NCCL_RAS_ADDR", LeakyClientPort.open(environment.get("NCCL_RAS_ADDR")));
      default -> {}
    }
    return settings;
  }

  private static RasInterceptor interceptor(String defect) {
    return switch (defect) {
      case "closes-older-connection" -> new ClosesTheOlderConnection();
      case "does-not-report-deaths" -> new DoesNotReportDeaths();
      case "garbles-replies" ->
          new Rewrites(
              message ->
                  message instanceof RasMessage.Reply ? new RasMessage.Unknown(99) : message);
      case "sends-empty-hashes" ->
          new Rewrites(
              message ->
                  message instanceof PeersUpdate update
                      ? new PeersUpdate(RasMessage.Hashes.EMPTY, update.peers(), update.dead())
                      : message);
      case "never-sends-nack" ->
          new Rewrites(message -> message instanceof Ack ? new Ack(false) : message);
      case "query-crashes" -> new CrashesOnAQuery();
      case "readmits-dead-peer" -> new ReadmitsADeadPeer();
      case "slow-peer-crashes" -> new CrashesOnASlowPeer();
      case "peer-port-keeps-stray" -> new KeepsAStraysSocket();
      case "stray-stops-peer-port" -> new StopsAcceptingAfterAStray();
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

  /** Dies of a first message that comes well after the hello. */
  private static final class CrashesOnASlowPeer extends Defect {
    private static final long SLOW_NANOS = 15_000_000;

    private final Map<RasSocket, Long> since = new HashMap<>();

    @Override
    public void accepted(RasSocket socket) {
      since.put(socket, System.nanoTime());
      protocol.accepted(socket);
    }

    @Override
    public void received(RasSocket socket, RasMessage message) {
      if (message instanceof Init init
          && init.versionCode() == 0
          && System.nanoTime() - since.getOrDefault(socket, System.nanoTime()) > SLOW_NANOS) {
        Runtime.getRuntime().halt(4);
      }
      protocol.received(socket, message);
    }
  }

  private static final class DoesNotReportDeaths extends Defect {
    @Override
    Optional<RasMessage> sending(RasSocket socket, RasMessage message) {
      if (message instanceof PeersUpdate update) {
        return Optional.of(new PeersUpdate(update.hashes(), update.peers(), List.of()));
      }
      return message instanceof Death ? Optional.empty() : Optional.of(message);
    }
  }

  /** Turns a peer away for its version alone. */
  private static final class ReadmitsADeadPeer extends Defect {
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

  /** Once a peer has left without a message, it serves only the connections that it has. */
  private static final class StopsAcceptingAfterAStray extends Defect {
    private final Set<RasSocket> silent = new HashSet<>();
    private boolean stopped;

    @Override
    public void accepted(RasSocket socket) {
      silent.add(socket);
      protocol.accepted(socket);
    }

    @Override
    public void received(RasSocket socket, RasMessage message) {
      if (silent.remove(socket) && stopped) {
        protocol.lost(socket);
      } else {
        protocol.received(socket, message);
      }
    }

    @Override
    public void lost(RasSocket socket) {
      stopped |= silent.remove(socket);
      protocol.lost(socket);
    }
  }

  /** Never closes a socket on which no message has come. */
  private static final class KeepsAStraysSocket extends Defect {
    private final Set<RasSocket> silent = new HashSet<>();

    @Override
    public void accepted(RasSocket socket) {
      silent.add(socket);
      protocol.accepted(socket);
    }

    @Override
    public void received(RasSocket socket, RasMessage message) {
      silent.remove(socket);
      protocol.received(socket, message);
    }

    @Override
    boolean closes(RasSocket socket) {
      return !silent.contains(socket);
    }
  }
}
