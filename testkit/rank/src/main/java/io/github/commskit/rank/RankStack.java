package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What a rank program offers. Immutable: each {@code with} method returns a changed copy. */
public final class RankStack {
  private final Fields details;
  private final Set<Capability> capabilities;
  private final @Nullable IntFunction<? extends Bootstrap> jobs;
  private final @Nullable TransportFactory transport;
  private final @Nullable AutoCloseable shutdown;

  private RankStack(
      Fields details,
      Set<Capability> capabilities,
      @Nullable IntFunction<? extends Bootstrap> jobs,
      @Nullable TransportFactory transport,
      @Nullable AutoCloseable shutdown) {
    this.details = details;
    this.capabilities = capabilities;
    this.jobs = jobs;
    this.transport = transport;
    this.shutdown = shutdown;
  }

  public static RankStack named(String name) {
    return new RankStack(Fields.NONE.with("stack", name), Set.of(), null, null, null);
  }

  /** The version that reports show. */
  public RankStack withVersion(String version) {
    return withDetail("version", version);
  }

  /**
   * {@code nccl-VERSION}, {@code rccl} or {@code mscclpp}: lets the kit speak the stack's own
   * handshake.
   */
  public RankStack withWire(String wire) {
    return withDetail("wire", wire);
  }

  /**
   * Names the transports among which {@code COMMS_TRANSPORT} chooses.
   *
   * @param needingRdma those that need an RDMA device
   * @param unavailable those whose library this machine lacks
   */
  public RankStack withTransportNames(
      List<String> all, List<String> needingRdma, List<String> unavailable) {
    return withDetail("transports", String.join(",", all))
        .withDetail("needs-rdma", String.join(",", needingRdma))
        .withDetail("unavailable", String.join(",", unavailable));
  }

  /** Adds any other key to the answer to {@code hello}. The value cannot hold spaces. */
  public RankStack withDetail(String key, String value) {
    return new RankStack(details.with(key, value), capabilities, jobs, transport, shutdown);
  }

  public RankStack withCapabilities(Capability... more) {
    Set<Capability> all = new LinkedHashSet<>(capabilities);
    Collections.addAll(all, more);
    return new RankStack(details, Collections.unmodifiableSet(all), jobs, transport, shutdown);
  }

  public RankStack withBootstrap(Bootstrap bootstrap) {
    return new RankStack(details, capabilities, number -> bootstrap, transport, shutdown)
        .withCapabilities(Capability.BOOTSTRAP);
  }

  /**
   * In place of {@link #withBootstrap}, for a stack that has no allGather or has more than one job
   * at a time.
   *
   * @param communicators gives one that has not joined, for a number's first request and its first
   *     after a leave
   */
  public RankStack withCommunicators(IntFunction<Communicator> communicators) {
    return new RankStack(details, capabilities, communicators, transport, shutdown)
        .withCapabilities(Capability.JOIN);
  }

  /** Sets the transport that {@code COMMS_TRANSPORT} names, or the only one. */
  public RankStack withTransport(TransportFactory transport) {
    return new RankStack(details, capabilities, jobs, transport, shutdown)
        .withCapabilities(Capability.TRANSPORT);
  }

  /** Sets what to close when the program ends, unless a call is still running. */
  public RankStack withShutdown(AutoCloseable shutdown) {
    return new RankStack(details, capabilities, jobs, transport, shutdown);
  }

  boolean can(Capability capability) {
    return capabilities.contains(capability);
  }

  void require(Capability capability) {
    if (!can(capability)) {
      throw undeclared(capability);
    }
  }

  boolean hasJobs() {
    return jobs != null;
  }

  Bootstrap job(int number) {
    if (jobs == null) {
      throw undeclared(Capability.BOOTSTRAP);
    }
    return jobs.apply(number);
  }

  TransportFactory transport() {
    if (transport == null) {
      throw undeclared(Capability.TRANSPORT);
    }
    return transport;
  }

  void shutDown() throws Exception {
    if (shutdown != null) {
      shutdown.close();
    }
  }

  Fields hello() {
    List<String> words = new ArrayList<>();
    for (Capability capability : capabilities) {
      words.add(word(capability));
    }
    Fields hello = Fields.NONE.with("protocol", Dispatcher.PROTOCOL);
    for (String key : details.keys()) {
      hello = hello.with(key, details.text(key));
    }
    return hello.with("can", words);
  }

  private static UnsupportedOperationException undeclared(Capability capability) {
    return new UnsupportedOperationException(
        "this stack does not offer `" + word(capability) + "`");
  }

  private static String word(Capability capability) {
    return capability.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
