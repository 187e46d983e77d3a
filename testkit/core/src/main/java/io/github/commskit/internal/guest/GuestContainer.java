package io.github.commskit.internal.guest;

import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.Device;
import com.github.dockerjava.api.model.HostConfig;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.agent.AgentDoor;
import io.github.commskit.internal.container.Engine;
import io.github.commskit.internal.container.HostFiles;
import io.github.commskit.internal.container.Yard;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.Owner;
import io.github.commskit.internal.runtime.Workshop;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One restored guest, in a container whose address it has taken, with the agent inside. */
final class GuestContainer implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofMinutes(1);
  private static final int EMULATION_SLOWDOWN = 4;

  private final Closer closer = new Closer();
  private final Site site;
  private final String name;
  private final Path directory;
  private final Node node;

  /**
   * What all guests of a run have in common.
   *
   * @param files what the guests see of the host
   * @param image a container of {@code comms.image}, whose files the ranks are to see
   */
  record Site(
      Workshop workshop,
      Yard yard,
      String pidMode,
      PreparedGuest guest,
      List<Path> files,
      Optional<Node> image) {}

  GuestContainer(Site site, String name) {
    this.site = site;
    this.name = name;
    directory = Directories.create(site.workshop().directory().control().resolve(name));
    try {
      node = start();
    } catch (IOException | RuntimeException e) {
      throw closer.closeAfter(
          new KitException(name + " did not start: " + e.getMessage() + log(), e));
    }
  }

  Node node() {
    return node;
  }

  String log() {
    return ConsoleLog.tail(directory.resolve("log"));
  }

  private Node start() throws IOException {
    LinePort control = closer.add(new LinePort(directory.resolve("c")));
    try (AgentDoor door = new AgentDoor(directory.resolve("a"))) {
      Yard.Started container = site.yard().start(plan(control.path(), door.path()));
      AgentClient agent = closer.add(door.await(name, START_LIMIT, container::death));
      control.accept(START_LIMIT, () -> container.death().isEmpty());
      int anchor = setUp(new GuestShell(control));
      agent.call(new Command.Reset()); // The first answer shows that the agent is up.
      Map<String, String> environment =
          new TreeMap<>(site.image().map(Node::environment).orElse(Map.of()));
      environment.putAll(Map.of("XDG_CACHE_HOME", "/tmp/.cache", "COMMS_CACHE_DIR", "/dev/shm"));
      return new Node(
          Node.Kind.GUEST,
          name,
          container.address(),
          "eth0",
          agent,
          anchor,
          Owner.user(),
          Map.copyOf(environment),
          site.guest().emulated() ? EMULATION_SLOWDOWN : 1);
    }
  }

  /** Gives the anchor for ranks. */
  private int setUp(GuestShell shell) throws IOException {
    String[] link = Files.readString(directory.resolve("link")).strip().split("\\s+", -1);
    shell.awaitBoot(START_LIMIT);
    shell.bringUp(
        new GuestShell.Identity(name, link[0], link[2], Integer.parseInt(link[1])),
        site.guest().tools().rdma());
    shell.mountTmp("host", site.files());
    shell.startAgent(site.workshop().programs().agent("device", GuestShell.AGENT_PORT));
    return site.image().isPresent() ? shell.anchorImage(HostFiles.forRanks(site.workshop())) : 0;
  }

  private Yard.Plan plan(Path controlSocket, Path agentSocket) throws IOException {
    PreparedGuest guest = site.guest();
    QemuCommand qemu =
        new QemuCommand(guest, controlSocket).fromSnapshot().onTap("tap0").withAgentAt(agentSocket);
    site.image().ifPresent(image -> qemu.withImageAt(Path.of("/proc/" + image.anchor() + "/root")));
    List<String> command =
        new ArrayList<>(List.of("/bin/sh", "-c", Scripts.container(), name, directory.toString()));
    command.addAll(qemu.build());
    List<Path> readOnly = new ArrayList<>(site.files());
    if (readOnly.stream().noneMatch(guest.directory()::startsWith)) {
      readOnly.add(guest.directory());
    }
    return new Yard.Plan(
        name,
        Engine.emptyImage(),
        command,
        Map.of("PATH", guest.tools().ip().getParent() + ":/usr/bin:/bin"),
        "0:0",
        Yard.binds(readOnly, List.of(directory)),
        this::grantRights);
  }

  /** QEMU may read all that is mounted; the guest's kernel then checks each rank's rights. */
  private void grantRights(HostConfig host) {
    List<Capability> capabilities =
        new ArrayList<>(List.of(Capability.NET_ADMIN, Capability.DAC_OVERRIDE));
    if (site.image().isPresent()) {
      capabilities.add(Capability.SYS_PTRACE);
    }
    List<Device> devices = new ArrayList<>(List.of(Device.parse("/dev/net/tun")));
    if (!site.guest().emulated()) {
      devices.add(Device.parse("/dev/kvm"));
    }
    host.withPidMode(site.pidMode())
        .withCapDrop(Capability.ALL)
        .withCapAdd(capabilities.toArray(new Capability[0]))
        .withDevices(devices)
        .withSecurityOpts(List.of("label=disable"));
  }

  /** The guest powers off, and the yard removes its container. */
  @Override
  public void close() {
    closer.close();
  }
}
