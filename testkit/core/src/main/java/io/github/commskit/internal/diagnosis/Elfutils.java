package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.time.KitClock;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Runs the tools of elfutils on this machine. */
public record Elfutils(Path directory, Path scratch, KitClock clock) {
  /** What to tell a user who has no stack traces. */
  public static final String MISSING =
      "stack traces need eu-stack; run `sudo apt-get install elfutils`";

  private static final Duration LIMIT = Duration.ofMinutes(2);

  /** The directory of the tools, if they are on the {@code PATH}. */
  public static Optional<Path> find() {
    return Stream.of(Objects.requireNonNullElse(System.getenv("PATH"), "/usr/bin").split(":", -1))
        .filter(entry -> entry.startsWith("/"))
        .map(Path::of)
        .filter(
            directory ->
                Stream.of("eu-stack", "eu-addr2line")
                    .map(directory::resolve)
                    .allMatch(Files::isExecutable))
        .findFirst();
  }

  Path newFile() {
    return scratch.resolve(UUID.randomUUID().toString());
  }

  /** Gives what the tool printed, whatever its status: a stack that ends early is still one. */
  List<String> run(String tool, List<String> arguments) {
    Path output = newFile();
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(Stream.of(directory.resolve(tool).toString()), arguments.stream())
                    .toList())
            .redirectOutput(output.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    // It would ask a server for debug information.
    builder.environment().remove("DEBUGINFOD_URLS");
    builder.environment().put("LC_ALL", "C");
    try {
      Process process = builder.start();
      if (!clock.awaitEnd(tool, LIMIT, process.onExit())) {
        process.destroyForcibly();
      }
      return new String(Files.readAllBytes(output), StandardCharsets.UTF_8).lines().toList();
    } catch (IOException e) {
      throw new KitException("cannot run " + tool + ": " + e.getMessage(), e);
    } finally {
      Directories.delete(output);
    }
  }
}
