package io.github.commskit.internal.job;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.JavaPrograms;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.Workshop;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The program under test: its command line, and the environment that the rank protocol promises.
 */
public record RankProgram(Workshop workshop) {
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
      List.of("PATH", "HOME", "JAVA_HOME", "LD_LIBRARY_PATH");

  public List<String> command() {
    Settings settings = workshop.settings();
    if (!settings.command().isEmpty()) {
      return settings.command();
    }
    return workshop
        .programs()
        .rank(
            Stream.concat(
                    Stream.of(Text.word(settings.stack())),
                    settings.library().stream().map(Path::toString))
                .toList());
  }

  public Map<String, String> environment(
      Node node, int rank, int size, Optional<String> transport) {
    Map<String, String> environment = new TreeMap<>(workshop.settings().environment());
    if (workshop.settings().image().isPresent()) {
      HOST_VARIABLES.forEach(name -> environment.remove(name, System.getenv(name)));
    }
    environment.put(
        "COMMS_CACHE_DIR",
        Directories.create(workshop.directory().forRanks().resolve("cache")).toString());
    node.environment().forEach(environment::putIfAbsent);
    if (workshop.settings().command().isEmpty() && workshop.settings().library().isPresent()) {
      // A rank that hosts a library needs this, and would otherwise start its JVM twice to get it.
      environment.putIfAbsent(
          "LD_PRELOAD", JavaPrograms.javaHome().resolve("lib/libjsig.so").toString());
    }
    environment.put("COMMS_RANK", String.valueOf(rank));
    environment.put("COMMS_SIZE", String.valueOf(size));
    environment.put("COMMS_ADDRESS", node.address());
    INTERFACE_VARIABLES.forEach(name -> environment.put(name, node.interfaceName()));
    transport.ifPresent(name -> environment.put("COMMS_TRANSPORT", name));
    return environment;
  }

  /** A new directory for {@code COMMS_SHARED_DIR}. */
  public Path newSharedDirectory() {
    return Directories.create(
        workshop.directory().forRanks().resolve("shared-" + UUID.randomUUID()));
  }

  /** Starting is no step of the stack's, and ranks that start at once share the processors. */
  public Duration startLimit(int ranksAtOnce, int slowdown) {
    Duration usual =
        Collections.max(List.of(workshop.settings().timeout(), Duration.ofSeconds(20)));
    int crowding = 1 + ranksAtOnce / (8 * Runtime.getRuntime().availableProcessors());
    return usual.multipliedBy((long) crowding * slowdown);
  }
}
