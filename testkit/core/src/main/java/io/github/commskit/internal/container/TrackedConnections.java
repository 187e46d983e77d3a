package io.github.commskit.internal.container;

import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.runtime.RunContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Keeps a run from filling the machine's conntrack table. Where the firewall sees bridged traffic,
 * a closed connection stays there for two minutes, and a full table drops every new one.
 */
final class TrackedConnections implements AutoCloseable {
  private static final long LOOK_SECONDS = 2;

  /** Other runs, and the rest of the machine, need their parts. */
  private static final int PARTS_OF_THE_TABLE = 8;

  private final RunContext context;
  private final ContainerNetwork network;
  private final Map<NodeNetwork, Long> connectsSoFar = new ConcurrentHashMap<>();
  private final Set<String> addresses = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          work -> Background.thread("comms-conntrack", work));
  private long sinceRemoval;
  private boolean warned;

  @SuppressWarnings("FutureReturnValueIgnored") // A look reports its own trouble.
  TrackedConnections(RunContext context, ContainerNetwork network) {
    this.context = context;
    this.network = network;
    tableSize()
        .ifPresent(
            size ->
                timer.scheduleWithFixedDelay(
                    () -> look(size / PARTS_OF_THE_TABLE),
                    LOOK_SECONDS,
                    LOOK_SECONDS,
                    TimeUnit.SECONDS));
  }

  /** Nothing if no bridge's traffic can be tracked. */
  private static Optional<Long> tableSize() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/sys/net/netfilter/nf_conntrack_max"))) {
      return lines
          .findFirst()
          .map(Long::parseLong)
          .filter(size -> size > 0 && Files.exists(Path.of("/proc/sys/net/bridge")));
    } catch (IOException noConntrack) {
      return Optional.empty();
    }
  }

  void follow(NodeNetwork host) {
    addresses.add(host.address());
    connectsSoFar.put(host, 0L);
  }

  private void look(long allowed) {
    for (NodeNetwork host : List.copyOf(connectsSoFar.keySet())) {
      try {
        long connects = host.counter("snmp", "Tcp", "ActiveOpens");
        sinceRemoval += connects - connectsSoFar.getOrDefault(host, 0L);
        connectsSoFar.put(host, connects);
      } catch (KitException hostHasGone) {
        connectsSoFar.remove(host);
      }
    }
    if (sinceRemoval > allowed) {
      sinceRemoval = 0;
      removeClosed();
    }
  }

  private void removeClosed() {
    String end;
    try {
      end =
          network.runOnTheHostNetwork(
              new ContainerPlan(
                  "conntrack",
                  Optional.empty(),
                  context.programs().local().agent("conntrack", String.join(",", addresses)),
                  Map.of("XDG_CACHE_HOME", "/tmp"),
                  "0:0",
                  Mount.of(HostFiles.userland(context.programs()), List.of()),
                  Map.of("CapAdd", List.of("NET_ADMIN"), "SecurityOpt", List.of("label=disable"))));
    } catch (KitException e) {
      end = String.valueOf(e.getMessage());
    }
    if (!end.endsWith("closed connections of this run") && !warned && !timer.isShutdown()) {
      warned = true;
      context
          .progress()
          .accept(
              "Closed connections may fill the machine's conntrack table, so that connects time"
                  + " out; raise net.netfilter.nf_conntrack_max. Their removal has failed: "
                  + end);
    }
  }

  /** The network removes a container that is still at work. */
  @Override
  public void close() {
    timer.shutdown();
  }
}
