package io.github.commskit.internal.agent;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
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
import java.util.function.Supplier;

/** A Unix socket at which one agent is expected. It is gone once the agent has come in. */
public final class AgentDoor implements AutoCloseable {
  private static final long LIVENESS_CHECK_MILLIS = 200;

  private final Path path;
  private final ServerSocketChannel server;

  public AgentDoor(Path path) {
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

  /**
   * Waits for the agent.
   *
   * @param death says why the agent will never come, once that is known
   */
  public AgentClient await(String name, Duration limit, Supplier<Optional<String>> death) {
    long deadline = System.nanoTime() + limit.toNanos();
    try (Selector selector = Selector.open()) {
      server.register(selector, SelectionKey.OP_ACCEPT);
      while (System.nanoTime() - deadline < 0) {
        selector.select(LIVENESS_CHECK_MILLIS);
        SocketChannel channel = server.accept();
        if (channel != null) {
          return new AgentClient(
              name, SocketStreams.input(channel), SocketStreams.output(channel), channel);
        }
        Optional<String> cause = death.get();
        if (cause.isPresent()) {
          throw new KitException("the agent in " + name + " did not start: " + cause.get());
        }
      }
    } catch (IOException e) {
      throw new KitException("waiting for the agent in " + name + " failed: " + e, e);
    }
    throw new KitException(
        "the agent in " + name + " did not report within " + Text.seconds(limit));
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
