package io.github.commskit.it;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** The most that a build's processes have had resident, by the kernel's own high-water mark. */
record PeakMemory(Map<String, Long> kibByCommand) {
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s+(\\d+) kB");

  /** Looks until the build ends. Processes in containers are no descendants, so it looks at all. */
  static PeakMemory watch(RunningBuild build) {
    Map<String, Long> peaks = new HashMap<>();
    Awaitility.await("the end of " + build.directory())
        .pollInterval(Duration.ofMillis(200))
        .atMost(Duration.ofMinutes(20))
        .until(
            () -> {
              ProcessHandle.allProcesses()
                  .forEach(
                      process ->
                          PEAK.matcher(
                                  RunningBuild.read(Path.of("/proc/" + process.pid() + "/status")))
                              .results()
                              .forEach(
                                  peak ->
                                      peaks.merge(
                                          process.info().commandLine().orElse(""),
                                          Long.valueOf(peak.group(1)),
                                          Math::max)));
              return !build.maven().isAlive();
            });
    return new PeakMemory(peaks);
  }

  double mib(String partOfCommand) {
    return kibByCommand.entrySet().stream()
            .filter(peak -> peak.getKey().contains(partOfCommand))
            .mapToLong(Map.Entry::getValue)
            .max()
            .orElseThrow()
        / 1024.0;
  }
}
