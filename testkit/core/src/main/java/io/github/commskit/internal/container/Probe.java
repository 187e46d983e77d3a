package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.Capability;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.AgentListener;
import io.github.commskit.internal.agent.AgentLocation;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The container in which the agent runs. All others share its PID namespace, so the agent sees
 * their processes, and they all die when the agent does.
 */
public record Probe(AgentClient agent, String containerId) {
  static Probe start(RunContext context, ContainerNetwork network) {
    Path control = context.directory().control();
    try (AgentListener listener = new AgentListener(control.resolve("probe"))) {
      ContainerNetwork.Started probe =
          network.startLogged(
              new ContainerPlan(
                  "probe",
                  Optional.empty(),
                  context.programs().local().agent("probe", listener.path().toString()),
                  Map.of("LANG", "C.UTF-8", "XDG_CACHE_HOME", "/tmp"),
                  "0:0",
                  Binds.of(HostFiles.userland(context.programs()), List.of(control)),
                  host ->
                      host.withCapAdd(
                              Capability.SYS_PTRACE,
                              Capability.SYS_ADMIN,
                              Capability.SYS_NICE,
                              Capability.NET_ADMIN)
                          // All ranks are in this container's control group.
                          .withCpuShares(2048)
                          // Ranks would inherit the engine's filter, which refuses io_uring.
                          .withSecurityOpts(
                              List.of(
                                  "apparmor=unconfined", "label=disable", "seccomp=unconfined"))));
      return new Probe(
          listener.await(
              new AgentLocation("the probe container", probe.end()),
              context.schedule().timing().start(1),
              context.clock()),
          probe.id());
    }
  }

  /** The PID mode that puts a container into the probe's namespace. */
  public String pidMode() {
    return "container:" + containerId;
  }

  /** What the user types to run gdb here, where it sees the ranks and may attach to them. */
  public String gdbCommand(String arguments) {
    return "docker exec -it " + containerId.substring(0, 12) + " gdb -q " + arguments;
  }

  /** The variable by which {@link #locate} finds a container. */
  public static Map<String, String> marker(String hostName) {
    return Map.of("COMMS_NODE", hostName);
  }

  /** The engine reports a container as running a moment before its program has replaced runc. */
  public int locate(String hostName, Duration limit) {
    AtomicInteger pid = new AtomicInteger();
    String name = "the first process of container " + hostName;
    boolean found =
        Polling.holdsWithin(
            name,
            limit,
            () -> {
              try {
                pid.set(agent.call(new Command.Locate("COMMS_NODE=" + hostName)));
                return true;
              } catch (AgentClient.Refusal notYet) {
                return false;
              }
            });
    if (!found) {
      throw new KitException(name + " did not start within " + Text.seconds(limit));
    }
    return pid.get();
  }
}
