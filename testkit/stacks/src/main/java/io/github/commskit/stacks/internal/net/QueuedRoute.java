package io.github.commskit.stacks.internal.net;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A route whose connections queue up until they are taken. */
public final class QueuedRoute extends HandshakeRoute {
  private final int capacity;
  private final Deque<Link> waiting = new ArrayDeque<>();

  public QueuedRoute(byte[] opening, int capacity) {
    super(opening, 0);
    this.capacity = capacity;
  }

  @Override
  protected void enter(Link link, byte[] body) throws IOException {
    if (waiting.size() == capacity) {
      throw new IOException(capacity + " connections are waiting already");
    }
    waiting.add(link);
  }

  public @Nullable Link poll() {
    return waiting.poll();
  }

  public void close() {
    for (Link link = poll(); link != null; link = poll()) {
      link.close();
    }
  }
}
