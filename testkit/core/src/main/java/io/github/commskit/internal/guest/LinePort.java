package io.github.commskit.internal.guest;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Unix socket that QEMU dials, for an exchange of text. */
final class LinePort implements Closeable {
  private final Path path;
  private final ServerSocketChannel listener;
  private final ByteArrayOutputStream unread = new ByteArrayOutputStream();
  private @Nullable SocketChannel channel;

  LinePort(Path path) throws IOException {
    this.path = path;
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      listener.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
    } catch (IOException e) {
      listener.close();
      throw new IOException("cannot listen on " + path + ": " + e.getMessage(), e);
    }
  }

  Path path() {
    return path;
  }

  void accept(Duration limit, BooleanSupplier qemuRuns) throws IOException {
    Waits.until(
        "QEMU to start",
        limit,
        () -> {
          channel = listener.accept();
          if (channel == null && !qemuRuns.getAsBoolean()) {
            throw new IOException("QEMU ended at its start");
          }
          return channel != null;
        });
    connected().configureBlocking(false);
  }

  /** Sends the request, and returns the match of all that arrived until the pattern was found. */
  MatchResult exchange(String what, String request, Pattern answer, Duration limit)
      throws IOException {
    unread.reset();
    ByteBuffer bytes = StandardCharsets.UTF_8.encode(request + "\n");
    Matcher matcher = answer.matcher("");
    Waits.until(
        what,
        limit,
        () -> {
          boolean open = transfer(bytes);
          boolean answered = matcher.reset(unread.toString(StandardCharsets.UTF_8)).find();
          if (!answered && !open) {
            throw new IOException("QEMU ended during the wait for " + what);
          }
          return answered;
        });
    return matcher.toMatchResult();
  }

  /** Sends a short request, and does not wait for an answer. */
  void send(String request) {
    unread.reset();
    transfer(StandardCharsets.UTF_8.encode(request + "\n"));
  }

  /** What has arrived since the last request. */
  String received() throws IOException {
    if (channel != null) {
      transfer(ByteBuffer.allocate(0));
    }
    return unread.toString(StandardCharsets.UTF_8);
  }

  /** Moves what can be moved at once in both directions; false if the peer has gone. */
  private boolean transfer(ByteBuffer outgoing) {
    ByteBuffer buffer = ByteBuffer.allocate(8192);
    try {
      int count;
      while ((count = connected().read(buffer.clear())) > 0) {
        unread.write(buffer.array(), 0, count);
      }
      connected().write(outgoing);
      return count == 0;
    } catch (IOException reset) {
      return false;
    }
  }

  private SocketChannel connected() {
    if (channel == null) {
      throw new IllegalStateException("QEMU has not dialled " + path + " yet");
    }
    return channel;
  }

  @Override
  public void close() throws IOException {
    try (listener) {
      if (channel != null) {
        channel.close();
      }
      Files.deleteIfExists(path);
    }
  }
}
