package io.github.commskit.internal.slot;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.node.KitPrograms;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.settings.Subject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The program under test: its command line, and the environment that the rank protocol promises.
 *
 * @param inImage whether it runs in the user's image, and not on this machine's programs
 */
public record RankProgram(Subject subject, boolean inImage) {
  private static final List<String> INTERFACE_VARIABLES =
      List.of(
          "COMMS_IFNAME",
          "NCCL_SOCKET_IFNAME",
          "MSCCLPP_SOCKET_IFNAME",
          "GLOO_SOCKET_IFNAME",
          "FI_TCP_IFACE",
          "FI_NET_IFACE",
          "FI_SOCKETS_IFACE",
          "FI_VERBS_IFACE");

  /** In the user's image these would describe the wrong machine. */
  private static final List<String> HOST_VARIABLES =
      List.of("PATH", "HOME", "JAVA_HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE");

  public boolean isBuiltIn() {
    return subject.command().isEmpty();
  }

  /** How messages name it. */
  public String name() {
    return isBuiltIn()
        ? "the " + Text.word(subject.stack()) + " stack"
        : "the rank program `" + subject.shownCommand() + "`";
  }

  /** The start of a plain program, which waits until it is let go. */
  Launch plainLaunch(List<String> command, Map<String, String> environment) {
    Map<String, String> all = new TreeMap<>(environment);
    // Its last lines would otherwise be lost with it.
    all.putIfAbsent("PYTHONUNBUFFERED", "1");
    return new Launch(command, all, subject.baseDirectory(), 0, true, true, List.of());
  }

  /** The reference stack is Java, and has no native stack worth tracing. */
  public Launch launch(Node node, Map<String, String> environment, boolean traced) {
    KitPrograms kit = node.files().layout().programs();
    Map<String, String> all = new TreeMap<>(environment);
    if (hostsALibrary()) {
      // A rank that hosts a library needs this, and would otherwise start its JVM twice to get it.
      all.putIfAbsent("LD_PRELOAD", kit.javaHome().resolve("lib/libjsig.so").toString());
    }
    return new Launch(
        command(node),
        all,
        subject.baseDirectory(),
        0,
        traced && (!isBuiltIn() || hostsALibrary()),
        false,
        hostsALibrary() ? List.of(kit.javaHome(), kit.directory()) : List.of());
  }

  public boolean hostsALibrary() {
    return isBuiltIn() && subject.library().isPresent();
  }

  private List<String> command(Node node) {
    return isBuiltIn()
        ? node.files()
            .layout()
            .programs()
            .stack(
                Stream.concat(
                        Stream.of(Text.word(subject.stack())),
                        subject.library().stream().map(Path::toString))
                    .toList())
        : subject.command();
  }

  public Map<String, String> environment(
      Node node, int rank, int size, Optional<String> transport) {
    Map<String, String> environment = new TreeMap<>(subject.environment());
    if (inImage) {
      HOST_VARIABLES.forEach(name -> environment.remove(name, System.getenv(name)));
    }
    node.files().layout().environment().forEach(environment::putIfAbsent);
    environment.putIfAbsent("NCCL_DEBUG", "WARN");
    environment.put("COMMS_RANK", String.valueOf(rank));
    environment.put("COMMS_SIZE", String.valueOf(size));
    environment.put("COMMS_ADDRESS", node.network().address());
    INTERFACE_VARIABLES.forEach(name -> environment.put(name, node.network().interfaceName()));
    transport.ifPresent(name -> environment.put("COMMS_TRANSPORT", name));
    return environment;
  }
}
