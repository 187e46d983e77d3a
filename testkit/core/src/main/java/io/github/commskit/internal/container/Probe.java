package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.Capability;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.AgentDoor;
import io.github.commskit.internal.runtime.Workshop;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The container in which the agent runs. All others share its PID namespace, so the agent sees
 * their processes, and they all die when the agent does: that is the run's lifeline.
 */
public record Probe(AgentClient agent, String containerId) {
  private static final Duration START_LIMIT = Duration.ofSeconds(60);

  static Probe start(Workshop workshop, Yard yard) {
    Path control = workshop.directory().control();
    try (AgentDoor door = new AgentDoor(control.resolve("probe"))) {
      Yard.Started probe =
          yard.start(
              new Yard.Plan(
                  "probe",
                  Engine.emptyImage(),
                  workshop.programs().agent("probe", door.path()),
                  Map.of("LANG", "C.UTF-8", "XDG_CACHE_HOME", "/tmp"),
                  "0:0",
                  Yard.binds(HostFiles.userland(workshop.programs()), List.of(control)),
                  host ->
                      host.withCapAdd(
                              Capability.SYS_PTRACE, Capability.SYS_ADMIN, Capability.NET_ADMIN)
                          .withSecurityOpts(List.of("apparmor=unconfined", "label=disable"))));
      return new Probe(
          door.await("the probe container", START_LIMIT, probe::death),
          probe.container().getContainerId());
    }
  }

  /** The PID mode that puts a container on the lifeline. */
  public String pidMode() {
    return "container:" + containerId;
  }
}
