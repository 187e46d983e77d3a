package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Finds what one build has left running. */
final class Leftovers {
  static final Duration CLEAN_UP_LIMIT = Duration.ofSeconds(10);

  /** The fork and the agent inherit it, and its prefix makes the kit pass it on to the ranks. */
  private static final String MARK = "NCCL_COMMS_IT_BUILD";

  private final String value = UUID.randomUUID().toString();

  void mark(Map<String, String> environment) {
    environment.put(MARK, value);
  }

  List<String> processes() {
    return ProcessHandle.allProcesses()
        .filter(
            process ->
                RunningBuild.read(Path.of("/proc/" + process.pid() + "/environ"))
                    .contains(MARK + "=" + value))
        .map(process -> process.pid() + " " + process.info().commandLine().orElse(""))
        .toList();
  }

  void assertNoProcess(Path build) {
    await("the end of all processes of " + build)
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .atMost(CLEAN_UP_LIMIT)
        .untilAsserted(() -> assertThat(processes()).isEmpty());
  }

  /** For each of the engine's objects of one kind, the pid of the JVM that made it. */
  static List<Long> owners(String... listing) {
    String label = "io.github.commskit.owner";
    String[] command =
        Stream.of(
                Stream.of("docker"),
                Stream.of(listing),
                Stream.of("--filter", "label=" + label, "--format", "{{.Label \"" + label + "\"}}"))
            .flatMap(words -> words)
            .toArray(String[]::new);
    return Shell.run(command)
        .lines()
        .map(owner -> Long.valueOf(owner.substring(owner.indexOf('-') + 1)))
        .toList();
  }

  /** Those of the owners that are dead. */
  static List<Long> abandoned(String... listing) {
    return owners(listing).stream().filter(pid -> ProcessHandle.of(pid).isEmpty()).toList();
  }
}
