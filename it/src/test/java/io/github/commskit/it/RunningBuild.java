package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A Maven process, and all that stems from it. */
record RunningBuild(Process maven, Path directory, Path log, String mark, long startNanos) {
  private static final Duration LIMIT = Duration.ofMinutes(45);
  private static final Duration CLEAN_UP_LIMIT = Duration.ofSeconds(10);

  /** The fork and the agent inherit it, and its prefix makes the kit pass it on to the ranks. */
  private static final String MARK = "NCCL_COMMS_IT_BUILD";

  static RunningBuild start(ProcessBuilder builder, Path directory) {
    String mark = UUID.randomUUID().toString();
    Path log = directory.resolve("build.log");
    builder.environment().put(MARK, mark);
    // Tests that were started in the background would otherwise pass on that SIGINT is ignored.
    builder.command().addAll(0, List.of("env", "--default-signal=INT"));
    try {
      return new RunningBuild(
          builder.redirectErrorStream(true).redirectOutput(log.toFile()).start(),
          directory,
          log,
          MARK + "=" + mark,
          System.nanoTime());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String output() {
    return read(log);
  }

  /** The JVM that Maven has started to run the scenarios. */
  ProcessHandle fork() {
    return maven.children().findFirst().orElseThrow();
  }

  Path transcript(String scenario) {
    return directory.resolve("target/comms-reports/" + scenario + "/transcript.log");
  }

  void awaitOutput(String text) {
    await("`" + text + "` in " + log)
        .atMost(Duration.ofMinutes(2))
        .failFast(() -> !maven.isAlive())
        .until(() -> output().contains(text));
  }

  Outcome finish() {
    return finish("--all");
  }

  /** A container that was made and not yet started stays, dead, until the next run. */
  Outcome finishInterrupted() {
    return finish("--filter=status=running");
  }

  private Outcome finish(String whichContainers) {
    Outcome outcome = awaitEnd();
    await("the end of all processes of " + directory)
        .pollDelay(Duration.ZERO)
        .atMost(CLEAN_UP_LIMIT)
        .untilAsserted(() -> assertThat(processes()).isEmpty());
    if (outcome.log().contains("Runtime: container")) {
      await("the removal of all containers of " + directory)
          .pollDelay(Duration.ZERO)
          .atMost(CLEAN_UP_LIMIT)
          .untilAsserted(() -> assertThat(abandoned("ps", whichContainers)).isEmpty());
    }
    return outcome;
  }

  Outcome awaitEnd() {
    try {
      if (!maven.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        maven.destroyForcibly();
        throw new AssertionError("the build did not end within " + LIMIT + "; see " + log);
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return new Outcome(
        maven.exitValue(), output(), directory, Duration.ofNanos(System.nanoTime() - startNanos));
  }

  List<String> processes() {
    return ProcessHandle.allProcesses()
        .filter(process -> read(Path.of("/proc/" + process.pid() + "/environ")).contains(mark))
        .map(process -> process.pid() + " " + process.info().commandLine().orElse(""))
        .toList();
  }

  /** The owners, among those of the engine's objects of one kind, whose fork is dead. */
  static List<String> abandoned(String... listing) {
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
        .filter(
            owner ->
                ProcessHandle.of(Long.parseLong(owner.substring(owner.indexOf('-') + 1))).isEmpty())
        .toList();
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }
}
