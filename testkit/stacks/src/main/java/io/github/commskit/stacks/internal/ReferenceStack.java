package io.github.commskit.stacks.internal;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.RankStack;
import io.github.commskit.rank.Transport;
import io.github.commskit.rank.TransportFactory;
import io.github.commskit.stacks.internal.bootstrap.JobMonitor;
import io.github.commskit.stacks.internal.bootstrap.ReferenceCommunicator;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.TransportProvider;
import io.github.commskit.stacks.internal.ofi.OfiProvider;
import io.github.commskit.stacks.internal.ras.RasInterceptor;
import io.github.commskit.stacks.internal.ras.RasService;
import io.github.commskit.stacks.internal.socket.SocketTransport;
import io.github.commskit.stacks.internal.verbs.VerbsProvider;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts the reference stack together, as the environment says. */
public final class ReferenceStack {
  static final String WIRE_VARIABLE = "COMMS_WIRE";

  private static final String DEFAULT_WIRE = "nccl-2.32.3";

  private ReferenceStack() {}

  /** The first is the default. */
  private static List<TransportProvider> providers() {
    return List.of(
        new SocketProvider(), new VerbsProvider(), OfiProvider.tcp(), OfiProvider.verbs());
  }

  public static RankStack open(Map<String, String> environment) throws IOException {
    return open(environment, RasInterceptor.NONE);
  }

  public static RankStack open(Map<String, String> environment, RasInterceptor interceptor)
      throws IOException {
    WireProfile profile = profile(environment.getOrDefault(WIRE_VARIABLE, DEFAULT_WIRE));
    List<TransportProvider> providers = providers();
    List<String> names = new ArrayList<>();
    List<String> needingRdma = new ArrayList<>();
    List<String> unavailable = new ArrayList<>();
    for (TransportProvider provider : providers) {
      names.add(provider.name());
      if (provider.needsRdma()) {
        needingRdma.add(provider.name());
      }
      if (!provider.isAvailable(environment)) {
        unavailable.add(provider.name());
      }
    }
    String wanted = environment.getOrDefault("COMMS_TRANSPORT", names.get(0));
    if (!names.contains(wanted)) {
      throw new IOException(
          "COMMS_TRANSPORT=" + wanted + " is not one of " + String.join(", ", names));
    }
    TransportProvider chosen = providers.get(names.indexOf(wanted));
    String version = ReferenceStack.class.getPackage().getImplementationVersion();

    EventLoop loop = EventLoop.start();
    boolean ras = profile.hasRas() && !"0".equals(environment.get("NCCL_RAS_ENABLE"));
    JobMonitor monitor =
        ras ? new RasService(loop, profile, environment, interceptor) : JobMonitor.NONE;
    Optional<Transport> early =
        chosen.needsRdma() && environment.containsKey("COMMS_SCENARIO")
            ? tryOpen(chosen, loop, environment)
            : Optional.empty();
    ReferenceCommunicator first = new ReferenceCommunicator(loop, profile, environment, monitor);
    RankStack stack =
        RankStack.named("reference")
            .withVersion(version == null ? "unpackaged" : version)
            .withTransportNames(names, needingRdma, unavailable)
            .withCommunicators(number -> number == 0 ? first : first.sibling())
            .withCapabilities(
                Capability.BOOTSTRAP,
                Capability.MESSAGES,
                Capability.GROUPS,
                Capability.ADDRESS,
                Capability.DEADLINE,
                Capability.ABORT,
                Capability.CHECK,
                Capability.COMMUNICATORS,
                Capability.SPLIT,
                Capability.SHRINK,
                Capability.NONBLOCKING,
                Capability.ASYNC_ERROR,
                Capability.ALLREDUCE,
                Capability.PEER_DATA)
            .withTransport(
                new TransportFactory() {
                  @Override
                  public Transport open() throws IOException {
                    return early.isPresent() ? early.get() : chosen.open(loop, environment);
                  }
                })
            .withShutdown(loop);
    if (ras) {
      stack = stack.withCapabilities(Capability.RAS);
    }
    stack = stack.withCapabilities(chosen.capabilities().toArray(new Capability[0]));
    return chosen.speaksHello()
        ? stack.withWire(profile.name()).withCapabilities(Capability.COOKIE)
        : stack;
  }

  /**
   * In an emulated guest this takes over a second. At their start, all ranks do it at the same
   * time.
   */
  private static Optional<Transport> tryOpen(
      TransportProvider provider, EventLoop loop, Map<String, String> environment) {
    try {
      return Optional.of(provider.open(loop, environment));
    } catch (IOException leftToTheFirstRequest) {
      return Optional.empty();
    }
  }

  private static WireProfile profile(String wire) throws IOException {
    Optional<WireProfile> profile = WireProfile.parse(wire);
    if (profile.isEmpty()) {
      throw new IOException(
          WIRE_VARIABLE
              + "="
              + wire
              + " is not a known wire format; use mscclpp, rccl, or nccl-VERSION from 2.16 to"
              + " 2.32");
    }
    return profile.get();
  }

  private static final class SocketProvider implements TransportProvider {
    @Override
    public String name() {
      return "socket";
    }

    @Override
    public boolean needsRdma() {
      return false;
    }

    @Override
    public boolean speaksHello() {
      return true;
    }

    @Override
    public List<Capability> capabilities() {
      return List.of(Capability.PEER_LOSS, Capability.BATCH);
    }

    @Override
    public boolean isAvailable(Map<String, String> environment) {
      return true;
    }

    @Override
    public Transport open(EventLoop loop, Map<String, String> environment) {
      return new SocketTransport(loop, environment);
    }
  }
}
