package io.github.commskit.ras;

import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import io.github.commskit.wire.nccl.SocketMagic;
import io.github.commskit.wire.nccl.WireProfile;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Hashes;
import io.github.commskit.wire.ras.RasMessage.Init;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The RAS services of a job's ranks. The scenario must need {@link Capability#RAS}, and must make
 * this before the ranks start: it gives each a client port of its own, and the built-in cookie.
 */
public final class RasNetwork {
  private static final String FACTOR_VARIABLE = "NCCL_RAS_TIMEOUT_FACTOR";
  private static final int SHORTENING = 20;
  private static final Duration QUERY_TIME = Duration.ofSeconds(10);
  private static final Duration TIME_TO_DEATH = Duration.ofSeconds(60);

  private final Job job;
  private final Map<Integer, Integer> clientPorts = new HashMap<>();
  private int shortening = 1;

  private RasNetwork(Job job) {
    this.job = job;
  }

  public static RasNetwork of(Job job) {
    job.stack().require(Capability.RAS);
    RasNetwork network = new RasNetwork(job);
    for (Rank rank : job.ranks()) {
      int port = rank.host().unusedPort();
      network.clientPorts.put(rank.index(), port);
      rank.process().setVariable("NCCL_RAS_ENABLE", "1");
      rank.process().setVariable("NCCL_RAS_ADDR", "127.0.0.1:" + port);
      rank.process().unsetVariable(FACTOR_VARIABLE);
      rank.process().unsetVariable(SocketMagic.VARIABLE);
    }
    return network;
  }

  /** Has all ranks join a job, which starts their RAS services. */
  public void form() {
    job.ranks().join(job.rank(0).root());
  }

  /**
   * Forms the job with timers that run 20 times faster, if the stack takes fractions. If it does
   * not, the job is formed again by new processes, with the usual timers.
   *
   * @return whether the timers are short
   */
  public boolean formWithShortTimers() {
    job.ranks()
        .forEach(
            rank -> rank.process().setVariable(FACTOR_VARIABLE, String.valueOf(1.0 / SHORTENING)));
    form();
    // The factor gets no reply, but NCCL learnt fractions for it and for this command together.
    if (client(job.rank(0)).ask("TIMEOUT 0.5").equals("OK")) {
      shortening = SHORTENING;
      return true;
    }
    for (Rank rank : job.ranks()) {
      rank.process().unsetVariable(FACTOR_VARIABLE);
      rank.process().restart();
    }
    form();
    return false;
  }

  /** How long a peer must be silent to be declared dead, under the timers in force. */
  public Duration timeToDeath() {
    return TIME_TO_DEATH.dividedBy(shortening);
  }

  /** The version code of the stack's wire format; without one the scenario is unsupported. */
  public int versionCode() {
    job.stack().require(Capability.WIRE);
    return job.stack()
        .wire()
        .flatMap(WireProfile::parse)
        .filter(WireProfile::hasRas)
        .orElseThrow(
            () -> new Unsupported("the kit knows the RAS messages of NCCL 2.26 and later only"))
        .versionCode();
  }

  /** Gives nothing if the rank's client port is not open yet. */
  public Optional<RasClient> tryClient(Rank rank) {
    return rank.listeners().stream()
        .filter(this::isClientPort)
        .findFirst()
        .map(
            port -> new RasClient(job, port, job.timeout().plus(QUERY_TIME.dividedBy(shortening))));
  }

  public RasClient client(Rank rank) {
    job.happensWithin(
        "the RAS client port to open", job.timeout(), () -> tryClient(rank).isPresent());
    return tryClient(rank)
        .orElseThrow(
            () ->
                new StackFailure(
                    FailureKind.WRONG_DATA,
                    "ras-client-port",
                    rank + " does not listen on NCCL_RAS_ADDR"));
  }

  /** Like {@link #tryPeerPort}, under the built-in cookie. */
  public Port peerPort(Rank rank) {
    return tryPeerPort(rank, SocketMagic.BUILT_IN)
        .orElseThrow(
            () ->
                new StackFailure(
                    FailureKind.WRONG_DATA,
                    "ras-peer-port",
                    "no listener of " + rank + " replied to a RAS handshake"));
  }

  /**
   * Finds the rank's peer port: the listener that replies to a handshake under this cookie. The
   * handshake has a wrong version, so that it leaves nothing; to other listeners it is a stray.
   */
  public Optional<Port> tryPeerPort(Rank rank, long cookie) {
    Map<Port, RasPeer> probes = new LinkedHashMap<>();
    for (Port port : rank.listeners()) {
      if (!isClientPort(port)) {
        RasPeer probe = connect(port, cookie);
        probe.send(new Init(0, addressBelow(port), Hashes.EMPTY));
        probes.put(port, probe);
      }
    }
    Supplier<Optional<Port>> replied =
        () ->
            probes.keySet().stream()
                .filter(port -> Objects.requireNonNull(probes.get(port)).has(Ack.class))
                .findFirst();
    job.happensWithin("a RAS reply", job.timeout(), () -> replied.get().isPresent());
    Optional<Port> found = replied.get();
    probes.values().forEach(RasPeer::close);
    return found;
  }

  /** Connects a scripted peer, which has sent the hello and nothing else. */
  public RasPeer connect(Port peerPort) {
    return connect(peerPort, SocketMagic.BUILT_IN);
  }

  public RasPeer connect(Port peerPort, long cookie) {
    return new RasPeer(job, peerPort, versionCode(), cookie);
  }

  /** An address that sorts before the port's. It has port 0, so dialling it reaches nobody. */
  public static InetSocketAddress addressBelow(Port port) {
    return new InetSocketAddress(port.address().getAddress(), 0);
  }

  /** An address that sorts after every IPv4 address, and reaches nobody either. */
  @SuppressWarnings("AddressSelection") // A literal has one address.
  public static InetSocketAddress addressAbove() {
    return new InetSocketAddress("::1", 0);
  }

  private boolean isClientPort(Port port) {
    return Integer.valueOf(port.number()).equals(clientPorts.get(port.rank().index()));
  }
}
