package io.github.commskit.stacks.internal.net;

import io.github.commskit.rank.Deadline;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.WireFormatException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A listener that hands on only connections that have finished their handshake. Handshakes run side
 * by side, each with a deadline, and end at the first wrong byte.
 */
public final class HandshakeListener extends Acceptor {
  public static final long HANDSHAKE_MILLIS = 30_000;

  static final int MAX_HANDSHAKES = 512;
  private static final int MAX_LOG_LINES = 20;

  private final String name;
  private final List<HandshakeRoute> routes;
  private final Set<Handshake> handshakes = new LinkedHashSet<>();
  private long handshakeMillis = HANDSHAKE_MILLIS;
  private int refusals;

  /** The routes' openings must be of one length. With none, everyone is turned away. */
  public HandshakeListener(
      EventLoop loop, String name, InetSocketAddress at, List<HandshakeRoute> routes)
      throws IOException {
    super(loop, at, false);
    this.name = name;
    this.routes = routes;
  }

  /** Sets the time for the handshakes that begin from now on. */
  public void allowMillis(long millis) {
    handshakeMillis = millis;
  }

  @Override
  protected void accepted(Link link) {
    if (handshakes.size() == MAX_HANDSHAKES) {
      Handshake oldest = handshakes.iterator().next();
      oldest.link.reset();
      oldest.refuse("it is the oldest of " + MAX_HANDSHAKES + " unfinished handshakes");
    }
    Handshake handshake = new Handshake(link);
    handshakes.add(handshake);
    link.observe(handshake);
    handshake.run();
  }

  @Override
  public void close() {
    super.close();
    for (Handshake handshake : new ArrayList<>(handshakes)) {
      handshake.end();
      handshake.link.close();
    }
  }

  private void log(Link link, @Nullable String reason) {
    if (++refusals <= MAX_LOG_LINES) {
      String last = refusals == MAX_LOG_LINES ? "; further refusals are not logged" : "";
      System.err.println("the " + name + " listener refused " + link.peer() + ": " + reason + last);
    }
  }

  private final class Handshake implements Runnable {
    private final Link link;
    private final ByteBuffer opening =
        Frames.allocate(routes.isEmpty() ? 1 : routes.get(0).opening.length);
    private final long allowedMillis = handshakeMillis;
    private final Deadline deadline = Deadline.afterMillis(allowedMillis);
    private final EventLoop.Timer timer = loop.schedule(allowedMillis, this);
    private @Nullable ByteBuffer body;

    Handshake(Link link) {
      this.link = link;
    }

    @Override
    public void run() {
      try {
        if (!advance()) {
          deadline.check("its handshake");
        }
      } catch (IOException e) {
        refuse(e.getMessage());
      }
    }

    private boolean advance() throws IOException {
      boolean opened = link.fill(opening);
      if (opening.position() == 0) {
        return false;
      }
      HandshakeRoute route = match();
      if (opened && body == null) {
        body = ByteBuffer.allocate(route.bodyBytes);
      }
      if (body == null || !link.fill(body)) {
        return false;
      }
      end();
      route.enter(link, body.array());
      return true;
    }

    private HandshakeRoute match() throws WireFormatException {
      int count = opening.position();
      int agreed = 0;
      for (HandshakeRoute route : routes) {
        int mismatch = Arrays.mismatch(route.opening, 0, count, opening.array(), 0, count);
        if (mismatch < 0) {
          return route;
        }
        agreed = Math.max(agreed, mismatch);
      }
      throw new WireFormatException(routes.isEmpty() ? "it serves nobody" : faultAt(agreed));
    }

    private static String faultAt(int offset) {
      if (offset < Hello.COOKIE_BYTES) {
        return "wrong cookie";
      }
      if (offset < Hello.BYTES) {
        return "wrong socket type";
      }
      return offset < Hello.BYTES + Frames.HEADER_BYTES ? "bad length" : "wrong first message";
    }

    void refuse(@Nullable String reason) {
      log(link, reason);
      end();
      link.close();
    }

    void end() {
      timer.cancel();
      link.observe(null);
      handshakes.remove(this);
    }
  }
}
