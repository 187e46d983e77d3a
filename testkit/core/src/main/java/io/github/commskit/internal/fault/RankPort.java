package io.github.commskit.internal.fault;

import io.github.commskit.Conversation;
import io.github.commskit.Crowd;
import io.github.commskit.FailureKind;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.fault.ListeningSockets.Listening;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.wire.agent.Endpoint;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A listening socket, known by its inode. */
public final class RankPort implements Port {
  private final Rank rank;
  private final StraySender sender;
  private final Function<Stray, byte[]> strayBytes;
  private final String inode;
  private final Endpoint local;
  private final Endpoint target;

  private RankPort(
      Rank rank, StraySender sender, Function<Stray, byte[]> strayBytes, Listening socket) {
    this.rank = rank;
    this.sender = sender;
    this.strayBytes = strayBytes;
    this.inode = socket.inode();
    this.local = socket.state().local();
    NodeNetwork network = sender.process().node().network();
    // On a shared loopback, this number's IPv4 twin may be another program's.
    if (mayBeIpv6Only() && network.shared() && network.hasIpv6Loopback()) {
      this.target = new Endpoint("::1", local.port());
    } else {
      this.target = local.isWildcard() ? new Endpoint(rank.host().address(), local.port()) : local;
    }
  }

  public static List<Port> all(Rank rank, StraySender sender, Function<Stray, byte[]> strayBytes) {
    return ListeningSockets.of(sender.process()).stream()
        .<Port>map(socket -> new RankPort(rank, sender, strayBytes, socket))
        .toList();
  }

  /** Asked before each visit: after a close or a shutdown, the number may be somebody else's. */
  private Optional<Listening> now() {
    return ListeningSockets.of(sender.process()).stream()
        .filter(socket -> socket.inode().equals(inode))
        .findFirst();
  }

  private boolean mayBeIpv6Only() {
    return local.isWildcard() && local.isIpv6();
  }

  @Override
  public Rank rank() {
    return rank;
  }

  @Override
  public int number() {
    return local.port();
  }

  @Override
  public InetSocketAddress address() {
    return new InetSocketAddress(target.host(), number());
  }

  @Override
  public boolean isOpen() {
    return sender
        .process()
        .handle()
        .observe()
        .descriptors()
        .anyMatch(each -> each.target().equals(inode));
  }

  @Override
  public int waiting() {
    return now().map(socket -> (int) socket.state().receiveQueue()).orElse(0);
  }

  @Override
  public int processId() {
    return now()
        .orElseThrow(
            () ->
                new StackFailure(
                    FailureKind.REFUSAL, "port-has-a-process", this + " has been closed"))
        .pid();
  }

  @Override
  public StrayVisit visit(Stray stray) {
    return tryVisit(stray)
        .orElseThrow(() -> Faults.notInEffect(this + " was closed before the stray came"));
  }

  @Override
  public Optional<StrayVisit> tryVisit(Stray stray) {
    return dial(stray).map(visitor -> visitor::close);
  }

  @Override
  public Conversation connect() {
    return dial(Stray.silent())
        .orElseThrow(
            () ->
                new StackFailure(
                    FailureKind.REFUSAL,
                    "port-is-open",
                    this + " was closed when the kit came to talk to it"));
  }

  @Override
  public Duration checkIn(Crowd crowd) {
    Faults.confirm(now().isPresent(), this + " was closed before the crowd came");
    return sender.checkIn(target, crowd);
  }

  private Optional<Conversation> dial(Stray stray) {
    if (now().isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(sender.send(target, stray, strayBytes.apply(stray)));
    } catch (AgentClient.Refusal e) {
      if (now().isEmpty() || (mayBeIpv6Only() && !target.isIpv6())) {
        return Optional.empty();
      }
      throw Faults.notInEffect("a stray could not connect to " + this + ": " + e.getMessage());
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RankPort port
        && inode.equals(port.inode)
        && sender.process().equals(port.sender.process());
  }

  @Override
  public int hashCode() {
    return inode.hashCode();
  }

  @Override
  public String toString() {
    return sender.process().who() + "'s listener " + local;
  }
}
