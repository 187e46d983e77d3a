package io.github.commskit.stacks.internal.ras;

import io.github.commskit.stacks.internal.bootstrap.JobMonitor;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.HandshakeListener;
import io.github.commskit.stacks.internal.net.HandshakeRoute;
import io.github.commskit.stacks.internal.net.Link;
import io.github.commskit.stacks.internal.net.Resolver;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.RankRecord;
import io.github.commskit.wire.nccl.SocketMagic;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireProfile;
import io.github.commskit.wire.ras.CommunicatorId;
import io.github.commskit.wire.ras.CommunicatorReport;
import io.github.commskit.wire.ras.CommunicatorReport.Absent;
import io.github.commskit.wire.ras.CommunicatorReport.Member;
import io.github.commskit.wire.ras.NcclHash;
import io.github.commskit.wire.ras.PeerRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A process's RAS service. As in NCCL it starts with the first job, serves all later ones, and ends
 * with the process.
 */
public final class RasService implements JobMonitor {
  private final EventLoop loop;
  private final WireProfile profile;
  private final Map<String, String> environment;
  private final RasInterceptor interceptor;
  private @Nullable Running running;
  private @Nullable CommunicatorId current;

  public RasService(
      EventLoop loop,
      WireProfile profile,
      Map<String, String> environment,
      RasInterceptor interceptor) {
    this.loop = loop;
    this.profile = profile;
    this.environment = environment;
    this.interceptor = interceptor;
  }

  @Override
  public Optional<RankRecord.Monitor> start(InetAddress local) throws IOException {
    if (running == null) {
      running = new Running(local);
    }
    InetSocketAddress address = running.node.members.self;
    int pid = (int) ProcessHandle.current().pid();
    // The port keeps apart processes that have the same pid in different namespaces.
    return Optional.of(
        new RankRecord.Monitor(
            address,
            pid,
            0,
            0,
            NcclHash.of(address.getAddress().getAddress()),
            (long) address.getPort() << 32 | pid));
  }

  @Override
  public void joined(UniqueId id, int rank, List<RankRecord> ranks) {
    List<PeerRecord> peers = new ArrayList<>();
    List<Member> members = new ArrayList<>();
    List<Absent> others = new ArrayList<>();
    for (int each = 0; each < ranks.size(); each++) {
      RankRecord.Monitor monitor = ranks.get(each).monitor().orElse(null);
      if (monitor == null) {
        continue;
      }
      peers.add(PeerRecord.of(monitor));
      if (each == rank) {
        members.add(
            new Member(
                rank,
                monitor.address(),
                Collections.nCopies(CommunicatorReport.OPERATION_KINDS, 0L),
                0,
                0,
                0));
      } else {
        others.add(new Absent(each, monitor.address(), monitor.cudaDevice(), monitor.nvmlDevice()));
      }
    }
    // NCCL fills in the other two hashes only after bootstrap, in code that needs a GPU.
    current = new CommunicatorId(NcclHash.of(id.encode()), 0, 0);
    Objects.requireNonNull(running)
        .node
        .joined(new CommunicatorReport(current, ranks.size(), members, others), peers);
  }

  @Override
  public void left() {
    if (running != null && current != null) {
      running.node.left(current);
    }
    current = null;
  }

  /** The ports and the clock of the node. */
  private final class Running implements RasHost, Runnable {
    private final RasTimers timers =
        RasTimers.scaledBy(environment.getOrDefault("NCCL_RAS_TIMEOUT_FACTOR", "1"));
    private final byte[] hello =
        new Hello(SocketMagic.effective(environment.get(SocketMagic.VARIABLE)), SocketType.RAS)
            .encode();
    private final RasNode node;
    private final RasEvents events;
    private @Nullable ClientPort clients;

    Running(InetAddress local) throws IOException {
      HandshakeRoute route =
          new HandshakeRoute(hello, 0) {
            @Override
            protected void enter(Link link, byte[] body) {
              events.accepted(PeerSocket.open(loop, link, events, interceptor));
            }
          };
      HandshakeListener handshakes =
          new HandshakeListener(loop, "RAS", new InetSocketAddress(local, 0), List.of(route));
      node = new RasNode(this, timers, profile.versionCode(), handshakes.address());
      events = interceptor.inbound(node);
      try {
        InetSocketAddress at =
            Resolver.resolve(environment.getOrDefault("NCCL_RAS_ADDR", "localhost:28028"));
        clients =
            new ClientPort(loop, at, node, timers, profile.name().substring("nccl-".length()));
      } catch (IOException e) {
        // A job must not fail for want of its monitor's port.
        System.err.println("RAS takes no clients on NCCL_RAS_ADDR: " + e.getMessage());
      }
      loop.schedule(0, this);
    }

    @Override
    public void run() {
      node.tick();
      loop.schedule(timers.tick() / 1_000_000, this);
    }

    @Override
    public long nanoTime() {
      return System.nanoTime();
    }

    @Override
    public Instant wallClock() {
      return Instant.now();
    }

    @Override
    public @Nullable RasSocket dial(InetSocketAddress peer) {
      try {
        Link link = Link.connect(loop, peer);
        link.send(hello);
        return PeerSocket.open(loop, link, events, interceptor);
      } catch (IOException e) {
        System.err.println("RAS will try again: " + e.getMessage());
        return null;
      }
    }

    @Override
    public void report(RasEvent event, InetSocketAddress peer) {
      if (event != RasEvent.PEER_NEW) {
        System.err.println("RAS " + event + ": " + StatusText.describe(node.members, peer));
      }
      if (clients != null) {
        clients.report(event, peer);
      }
    }
  }
}
