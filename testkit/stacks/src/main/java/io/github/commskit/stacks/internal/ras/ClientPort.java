package io.github.commskit.stacks.internal.ras;

import io.github.commskit.stacks.internal.net.Acceptor;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.Link;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.Set;

/** The text port that {@code ncclras} talks to. Ranks in one network namespace share it. */
final class ClientPort extends Acceptor {
  private static final int MAX_CLIENTS = 512;

  private final RasNode node;
  private final RasTimers timers;
  private final String version;
  private final Set<ClientSession> sessions = new LinkedHashSet<>();

  ClientPort(EventLoop loop, InetSocketAddress at, RasNode node, RasTimers timers, String version)
      throws IOException {
    super(loop, at, true);
    this.node = node;
    this.timers = timers;
    this.version = version;
  }

  @Override
  protected void accepted(Link link) {
    if (sessions.size() == MAX_CLIENTS) {
      sessions.iterator().next().close();
    }
    ClientSession session = new ClientSession(link, node, timers.leg(), version, sessions::remove);
    sessions.add(session);
    link.observe(session);
    session.run();
  }

  void report(RasEvent event, InetSocketAddress peer) {
    for (ClientSession session : new ArrayList<>(sessions)) {
      session.report(event, peer);
    }
  }
}
