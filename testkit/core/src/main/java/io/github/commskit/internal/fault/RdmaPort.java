package io.github.commskit.internal.fault;

import io.github.commskit.Conversation;
import io.github.commskit.Crowd;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.node.RdmaDevice.RdmaObject;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A listener of RDMA CM. Only a host with a device can reach it, so strays come from its own. */
public record RdmaPort(
    Rank rank, StraySender sender, Function<Stray, byte[]> strayBytes, RdmaObject id)
    implements Port {
  public static List<Port> all(Rank rank, StraySender sender, Function<Stray, byte[]> strayBytes) {
    return listenersOf(sender.process()).stream()
        .<Port>map(id -> new RdmaPort(rank, sender, strayBytes, id))
        .toList();
  }

  private static List<RdmaObject> listenersOf(SupervisedProcess process) {
    // Asking the device costs a process, and few programs have the file open.
    return process.node().rdma().stream()
        .flatMap(
            device -> {
              Observation now = process.handle().observe(Observation.Part.THREADS);
              return now.descriptors()
                      .anyMatch(descriptor -> descriptor.target().endsWith("/rdma_cm"))
                  ? device.objects(now, false).stream()
                  : Stream.empty();
            })
        .filter(id -> id.listensAt().isPresent())
        .toList();
  }

  private Endpoint target() {
    Endpoint local = id.listensAt().orElseThrow();
    return local.isWildcard() ? new Endpoint(rank.host().address(), local.port()) : local;
  }

  @Override
  public int number() {
    return target().port();
  }

  @Override
  public InetSocketAddress address() {
    return new InetSocketAddress(target().host(), number());
  }

  @Override
  public int processId() {
    return id.owner();
  }

  @Override
  public boolean isOpen() {
    return listenersOf(sender.process()).contains(id);
  }

  /** The kernel does not show them. */
  @Override
  public int waiting() {
    return 0;
  }

  @Override
  public StrayVisit visit(Stray stray) {
    return tryVisit(stray)
        .orElseThrow(() -> Faults.notInEffect(this + " was closed before the stray came"));
  }

  @Override
  public Optional<StrayVisit> tryVisit(Stray stray) {
    return isOpen()
        ? Optional.of(sender.sendOverRdma(target(), stray, strayBytes.apply(stray)))
        : Optional.empty();
  }

  @Override
  public Conversation connect() {
    throw carriesNoBytes();
  }

  @Override
  public Duration checkIn(Crowd crowd) {
    throw carriesNoBytes();
  }

  private Unsupported carriesNoBytes() {
    return new Unsupported(this + " takes strays, and no stream of bytes");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaPort port
        && id.equals(port.id)
        && sender.process().equals(port.sender.process());
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return sender.process().who() + "'s RDMA CM listener " + id.listensAt().orElseThrow();
  }
}
