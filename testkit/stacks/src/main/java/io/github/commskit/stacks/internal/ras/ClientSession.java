package io.github.commskit.stacks.internal.ras;

import io.github.commskit.stacks.internal.net.Link;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** One client of the text port: settings, then a status or a stream of events. */
final class ClientSession implements Runnable {
  private static final int MAX_LINE_BYTES = 1024;

  private enum State {
    READING,
    QUERYING,
    FINISHING,
    CLOSED
  }

  private final Link link;
  private final RasNode node;
  private final String version;
  private final Consumer<ClientSession> onClose;
  private final ByteBuffer line = ByteBuffer.allocate(MAX_LINE_BYTES).limit(1);
  private final Set<RasEvent> monitored = new HashSet<>();
  private State state = State.READING;
  private long legNanos;
  private boolean json;

  ClientSession(
      Link link, RasNode node, long legNanos, String version, Consumer<ClientSession> onClose) {
    this.link = link;
    this.node = node;
    this.legNanos = legNanos;
    this.version = version;
    this.onClose = onClose;
  }

  @Override
  public void run() {
    try {
      // Reading waits for the last reply to go out, so a client that never reads costs no memory.
      while (state == State.READING && link.isFlushed() && link.fill(line)) {
        if (line.get(line.position() - 1) == '\n') {
          String command = new String(line.array(), 0, line.position(), StandardCharsets.UTF_8);
          line.clear();
          execute(command.strip());
        } else if (line.position() == MAX_LINE_BYTES) {
          throw new IOException("the line is too long");
        }
        line.limit(line.position() + 1);
      }
      if (state == State.FINISHING && link.isFlushed()) {
        close();
      }
    } catch (IOException gone) {
      close();
    }
  }

  private void execute(String command) {
    String lower = command.toLowerCase(Locale.ROOT);
    String argument = command.substring(command.lastIndexOf(' ') + 1);
    if (lower.startsWith("client protocol ")) {
      send("SERVER PROTOCOL 2\n");
    } else if (lower.startsWith("timeout ")) {
      setTimeout(command.substring("timeout ".length()));
    } else if (lower.equals("set format json") || lower.equals("set format text")) {
      json = lower.endsWith("json");
      send("OK\n");
    } else if (lower.startsWith("set format ")) {
      send("ERROR: Invalid format " + argument + "\n");
    } else if (lower.equals("status") || lower.equals("verbose status")) {
      state = State.QUERYING;
      long start = System.nanoTime();
      node.query(legNanos, result -> finish(result, (System.nanoTime() - start) / 1e9));
    } else if (lower.equals("monitor") || lower.startsWith("monitor ")) {
      monitor(lower.equals("monitor") ? "lifecycle" : argument.toLowerCase(Locale.ROOT));
    } else {
      send("ERROR: Unknown command " + command + "\n");
    }
  }

  private void setTimeout(String text) {
    double seconds = RasTimers.seconds(text);
    if (seconds < 0) {
      send("ERROR: Invalid timeout value " + text + "\n");
    } else {
      legNanos = Math.round(seconds * 1e9);
      send("OK\n");
    }
  }

  private void monitor(String groups) {
    List<String> wanted = List.of(groups.split(",", -1));
    if (!List.of("lifecycle", "trace", "all").containsAll(wanted)) {
      send("ERROR: Invalid event group " + groups + "\n");
      return;
    }
    for (RasEvent event : RasEvent.values()) {
      if (wanted.contains("all") || wanted.contains(event.isLifecycle() ? "lifecycle" : "trace")) {
        monitored.add(event);
      }
    }
    send("OK\n");
  }

  private void finish(QueryResult result, double seconds) {
    if (state == State.QUERYING) {
      send(
          json
              ? StatusJson.of(version, timestamp(), node.members, result, seconds)
              : StatusText.of(version, node.members, result, seconds));
      state = State.FINISHING;
      run();
    }
  }

  void report(RasEvent event, InetSocketAddress peer) {
    if (monitored.contains(event)) {
      String who = StatusText.describe(node.members, peer);
      send(
          json
              ? "{\"timestamp\": \""
                  + timestamp()
                  + "\", \"event\": \""
                  + event
                  + "\", \"details\": \""
                  + who
                  + "\"}\n"
              : "[" + timestamp() + "] " + event + ": " + who + "\n");
    }
  }

  private static String timestamp() {
    return LocalDateTime.now(ZoneId.systemDefault())
        .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT));
  }

  private void send(String text) {
    link.send(text.getBytes(StandardCharsets.UTF_8));
  }

  void close() {
    state = State.CLOSED;
    link.close();
    onClose.accept(this);
  }
}
