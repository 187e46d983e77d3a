package io.github.commskit.internal.agent;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.wire.agent.SocketStreams;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** A Unix socket at which one agent is expected. It is closed once the agent has connected. */
public final class AgentListener implements AutoCloseable {
  private static final long LIVENESS_CHECK_MILLIS = 200;

  private final Path path;
  private final ServerSocketChannel server;

  public AgentListener(Path path) {
    this.path = path;
    try {
      this.server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      server.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
    } catch (IOException e) {
      throw new KitException("cannot listen on " + path + ": " + e.getMessage(), e);
    }
  }

  public Path path() {
    return path;
  }

  public AgentClient await(AgentLocation location, Duration limit, KitClock clock) {
    String agent = "the agent in " + location.name();
    long deadline = clock.nanos() + limit.toNanos();
    try (Selector selector = Selector.open()) {
      server.register(selector, SelectionKey.OP_ACCEPT);
      while (clock.nanos() - deadline < 0) {
        selector.select(LIVENESS_CHECK_MILLIS);
        SocketChannel channel = server.accept();
        if (channel != null) {
          return new AgentClient(
              location,
              SocketStreams.input(channel),
              SocketStreams.output(channel),
              channel,
              clock,
              limit);
        }
        Optional<String> cause = location.end().get();
        if (cause.isPresent()) {
          throw new KitException(agent + " did not start: " + cause.get());
        }
      }
    } catch (IOException e) {
      throw new KitException("waiting for " + agent + " failed: " + e, e);
    }
    throw new KitException(
        agent
            + " did not start within "
            + Text.seconds(limit)
            + "; on a busy machine, raise comms.startTimeout");
  }

  @Override
  public void close() {
    try (server) {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new KitException("cannot remove " + path + ": " + e, e);
    }
  }
}
