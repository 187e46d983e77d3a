package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A Maven process, and all that stems from it. */
record RunningBuild(Process maven, Path directory, Path log, Leftovers leftovers, long startNanos) {
  /** The longest build is the release's in emulated guests, in a benchmark. */
  private static final Duration LIMIT = Duration.ofMinutes(60);

  static RunningBuild start(ProcessBuilder builder, Path directory) {
    Leftovers leftovers = new Leftovers();
    Path log = directory.resolve("build.log");
    leftovers.mark(builder.environment());

    // Tests that were started in the background would otherwise pass on that SIGINT is ignored.
    builder.command().addAll(0, List.of("env", "--default-signal=INT"));
    try {
      return new RunningBuild(
          builder.redirectErrorStream(true).redirectOutput(log.toFile()).start(),
          directory,
          log,
          leftovers,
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
    leftovers.assertNoProcess(directory);
    if (outcome.log().contains("Runtime: container")) {
      await("the removal of all containers of " + directory)
          .pollDelay(Duration.ZERO)
          .atMost(Leftovers.CLEAN_UP_LIMIT)
          .untilAsserted(() -> assertThat(Leftovers.abandoned("ps", whichContainers)).isEmpty());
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
    Duration took = Duration.ofNanos(System.nanoTime() - startNanos);
    return BuildTimes.note("maven", new Outcome(maven.exitValue(), output(), directory, took));
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }

  /** Whether a process is younger than this build, as those in its containers are. */
  boolean started(ProcessHandle process) {
    return !process
        .info()
        .startInstant()
        .orElse(Instant.MIN)
        .isBefore(maven.info().startInstant().orElseThrow());
  }
}
