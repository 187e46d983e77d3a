package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.run.StartedRuntime;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.settings.SettingsReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The containers and guests that the builds in this JVM borrow. Their ranks see all of this module
 * and the SDKs. As an extension it removes them after the last test.
 */
public final class SharedRuntimes implements BeforeAllCallback {
  /** With one of these, nodes are not the usual ones. */
  private static final List<String> SHAPE_NODES =
      List.of("image", "mounts", "memoryLimit", "shmSize", "cacheDirectory");

  private static final Closer CLOSER = new Closer();
  private static final Map<Boolean, StartedRuntime> BY_GUESTS = new HashMap<>();

  /** A guest takes longer to start than most builds take to run, and can keep a core busy. */
  private static final Semaphore TURN_OF_THE_GUESTS = new Semaphore(1, true);

  /** Lends a runtime if one suits the properties, and else has the build start its own. */
  static StartedRuntime.Source sourceFor(Map<String, String> typed) {
    boolean guests = "guest".equals(typed.get("comms.rdma"));
    boolean usual =
        "container".equals(typed.get("comms.runtime"))
            && SHAPE_NODES.stream().noneMatch(name -> typed.containsKey("comms." + name))
            && Optional.ofNullable(typed.get("comms.kernel"))
                .equals(guests ? Tier.kernel() : Optional.empty());
    if (!usual) {
      return StartedRuntime::start;
    }
    return (settings, progress, closer) -> borrow(guests, closer);
  }

  /** Lends the runtime until the closer closes. */
  static StartedRuntime borrow(boolean guests, Closer closer) {
    if (guests) {
      TURN_OF_THE_GUESTS.acquireUninterruptibly();
      closer.onClose(TURN_OF_THE_GUESTS::release);
    }
    return started(guests);
  }

  private static synchronized StartedRuntime started(boolean guests) {
    return BY_GUESTS.computeIfAbsent(guests, SharedRuntimes::start);
  }

  private static StartedRuntime start(boolean guests) {
    Map<String, String> properties = new HashMap<>();
    properties.put("comms.runtime", "container");
    properties.put("comms.baseDirectory", Places.MODULE.toString());
    properties.put("comms.reportsDirectory", Places.fresh("shared-runtime").toString());
    properties.put(
        "comms.mounts",
        String.join(
            ",",
            Stream.of(
                    Places.MODULE.resolveSibling("testkit").toString(),
                    System.getenv("COMMS_NCCL_BUILDS"),
                    System.getenv("COMMS_STACKS"))
                .flatMap(Stream::ofNullable)
                .toList()));
    if (guests) {
      properties.put("comms.rdma", "guest");
      properties.put("comms.kvm", Tier.kvm());
      Tier.kernel().ifPresent(kernel -> properties.put("comms.kernel", kernel));
    }
    StartedRuntime own =
        StartedRuntime.start(SettingsReader.read(properties, System.getenv()), line -> {}, CLOSER);
    return new StartedRuntime(new Lent(own.nodes()), own.clock(), own.scratch());
  }

  /** It keeps its hosts at the end of one build, since others will need them. */
  private record Lent(RankRuntime runtime) implements RankRuntime {
    @Override
    public String name() {
      return runtime.name();
    }

    @Override
    public Lease lease(int count, boolean rdma) {
      return runtime.lease(count, rdma);
    }

    @Override
    public void close() {}
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(SharedRuntimes.class, key -> (AutoCloseable) SharedRuntimes::remove);
  }

  /** The check also covers the builds that have had a runtime of their own. */
  private static synchronized void remove() {
    CLOSER.close();
    ProcessHandle self = ProcessHandle.current();
    assertThat(self.descendants().map(process -> process.info().toString()))
        .as("processes that the tests have left")
        .isEmpty();
    if (Tier.CONTAINERS.isThere()) {
      assertThat(Leftovers.owners("ps", "--all")).as("containers").doesNotContain(self.pid());
      assertThat(Leftovers.owners("network", "ls")).as("networks").doesNotContain(self.pid());
    }
  }
}
