package io.github.commskit.internal.fault;

import io.github.commskit.Conversation;
import io.github.commskit.Crowd;
import io.github.commskit.Fault;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.observe.Subject;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.session.Watch;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** A listening socket, known by its inode, at which strays are played. */
public final class RankPort implements Port {
  private final Site site;
  private final Endpoint local;
  private final String inode;

  /**
   * What the ports of one rank have in common.
   *
   * @param outsider plays the strays that can come from outside the rank's host
   */
  public record Site(
      Rank rank,
      Subject subject,
      AgentClient outsider,
      Faults faults,
      Watch watch,
      Random random,
      Duration timeout) {}

  private RankPort(Site site, Endpoint local, String inode) {
    this.site = site;
    this.local = local;
    this.inode = inode;
  }

  public static List<Port> all(Site site) {
    List<Port> ports = new ArrayList<>();
    listening(site.subject())
        .forEach((inode, socket) -> ports.add(new RankPort(site, socket.local(), inode)));
    return List.copyOf(ports);
  }

  private static Map<String, SocketState> listening(Subject subject) {
    Map<String, SocketState> listeners = new LinkedHashMap<>();
    for (Observation.ProcessState process : subject.observeSockets().processes()) {
      for (Descriptor descriptor : process.descriptors()) {
        if (descriptor.socket() != null && descriptor.socket().isTcpListener()) {
          listeners.put(descriptor.target(), descriptor.socket());
        }
      }
    }
    return listeners;
  }

  @Override
  public Rank rank() {
    return site.rank();
  }

  @Override
  public int number() {
    return local.port();
  }

  @Override
  public boolean isOpen() {
    return owner().isPresent();
  }

  @Override
  public int waiting() {
    SocketState socket = listening(site.subject()).get(inode);
    return socket == null ? 0 : (int) socket.receiveQueue();
  }

  @Override
  public StrayVisit visit(Stray stray) {
    return tryVisit(stray)
        .orElseThrow(
            () ->
                new KitException(
                    "a fault did not land: " + this + " was closed before the stray came"));
  }

  @Override
  public Optional<StrayVisit> tryVisit(Stray stray) {
    return dial(stray).map(visitor -> visitor::close);
  }

  @Override
  public Conversation connect() {
    return dial(Stray.silent())
        .orElseThrow(() -> new StackFailure(this + " was closed when the kit came to talk to it"));
  }

  @Override
  public InetSocketAddress address() {
    return new InetSocketAddress(target().host(), number());
  }

  private Endpoint target() {
    // On a shared loopback, this number's IPv4 twin may be a stranger's.
    if (mayBeIpv6Only()
        && site.subject().node().kind() == Node.Kind.PROCESS
        && site.subject().node().hasIpv6Loopback()) {
      return new Endpoint("::1", local.port());
    }
    return local.isWildcard() ? new Endpoint(site.rank().host().address(), local.port()) : local;
  }

  private boolean mayBeIpv6Only() {
    return local.isWildcard() && local.isIpv6();
  }

  @Override
  public int processId() {
    return owner().orElseThrow(() -> new StackFailure(this + " has been closed"));
  }

  private Optional<Integer> owner() {
    return site.subject().observeDescriptors().processes().stream()
        .filter(
            process -> process.descriptors().stream().anyMatch(each -> each.target().equals(inode)))
        .map(process -> process.task().id())
        .findFirst();
  }

  @Override
  public Duration checkIn(Crowd crowd) {
    Faults.confirm(isListening(), this + " was closed before the crowd came");
    Command.SendCrowd command =
        new Command.SendCrowd(
            visitorsAnchor(),
            target(),
            crowd.wire(),
            crowd.cookie(),
            crowd.firstRank(),
            crowd.jobSize(),
            visitMillis());
    Command.CrowdResult result;
    try {
      result =
          site.watch()
              .during("the crowd's answers", AgentClient.CALL_LIMIT, () -> visitor().call(command));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "this machine cannot hold two listeners for each of "
              + crowd.jobSize()
              + " simulated ranks ("
              + e.getMessage()
              + "); raise `ulimit -Hn`");
    }
    Duration took = Duration.ofNanos(result.nanos());
    site.faults()
        .landed(
            site.subject().who(),
            result.members().size() + " simulated ranks, for " + took.toMillis() + " ms");
    CrowdVerdict.check(site.subject().who(), crowd, result);
    return took;
  }

  /** Asked before each visit: after a close or a shutdown, the number may be somebody else's. */
  private boolean isListening() {
    return listening(site.subject()).containsKey(inode);
  }

  private boolean isReachedFromOutside() {
    return target().host().equals(site.subject().node().address());
  }

  private AgentClient visitor() {
    return isReachedFromOutside() ? site.outsider() : site.subject().node().agent();
  }

  private int visitorsAnchor() {
    return isReachedFromOutside() ? 0 : site.subject().node().anchor();
  }

  /** Well within the time that an agent has for one call. */
  private int visitMillis() {
    return (int) Math.min(site.timeout().toMillis(), 40_000);
  }

  private Optional<Conversation> dial(Stray stray) {
    if (!isListening()) {
      return Optional.empty();
    }
    Endpoint target = target();
    AgentClient agent = visitor();
    int connection = agent.nextNumber();
    Endpoint from;
    try {
      from =
          agent.call(
              new Command.Dial(
                  connection,
                  visitorsAnchor(),
                  target,
                  HexFormat.of().formatHex(stray.bytes(site.random())),
                  Command.Ending.valueOf(stray.ending().name()),
                  visitMillis()));
    } catch (AgentClient.Refusal e) {
      if (!isListening() || (mayBeIpv6Only() && !target.isIpv6())) {
        return Optional.empty();
      }
      throw new KitException(
          "a fault did not land: a stray could not connect to " + this + ": " + e.getMessage(), e);
    }
    String what = stray + ", from " + from + " to " + target;
    if (stray.ending() != Stray.Ending.STAY) {
      site.faults().landed(site.subject().who(), what);
      return Optional.of(new AgentConversation(agent, connection, () -> {}));
    }
    Fault staying =
        site.faults()
            .landed(site.subject().who(), what, () -> agent.call(new Command.HangUp(connection)));
    return Optional.of(new AgentConversation(agent, connection, staying));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RankPort port
        && inode.equals(port.inode)
        && site.subject().equals(port.site.subject());
  }

  @Override
  public int hashCode() {
    return inode.hashCode();
  }

  @Override
  public String toString() {
    return site.subject().who() + "'s listener " + local;
  }
}
