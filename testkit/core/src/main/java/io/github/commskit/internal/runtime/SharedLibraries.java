package io.github.commskit.internal.runtime;

import io.github.commskit.internal.KitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Asks the loader which libraries a file needs. */
public final class SharedLibraries {
  private static final Pattern LINE = Pattern.compile("=> (/.*) \\(0x");
  private static final Duration LIMIT = Duration.ofSeconds(20);

  private SharedLibraries() {}

  /**
   * None if it is no program or library. Whatever is left out, the loader names when it is missed.
   */
  public static List<Path> of(Path file, RunContext context) {
    Path listing = context.directory().control().resolve("ldd-" + UUID.randomUUID());
    ProcessBuilder ldd =
        new ProcessBuilder("ldd", file.toString())
            .redirectErrorStream(true)
            .redirectOutput(listing.toFile());
    ldd.environment()
        .put(
            "LD_LIBRARY_PATH", context.subject().environment().getOrDefault("LD_LIBRARY_PATH", ""));
    try {
      Process process = ldd.start();
      if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly();
      }
      return LINE.matcher(Files.readString(listing))
          .results()
          .map(line -> Path.of(line.group(1)))
          .toList();
    } catch (IOException noLdd) {
      return List.of();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while listing the libraries of " + file, e);
    }
  }

  /** The loader of this JVM. */
  public static Path loader() {
    return mapped("ld-");
  }

  /** Where this JVM's C library is. */
  public static Path systemDirectory() {
    return Objects.requireNonNull(mapped("libc[.-]").getParent());
  }

  private static Path mapped(String nameStart) {
    try {
      return Pattern.compile(" (/\\S*/" + nameStart + "[^/\\s]*)$", Pattern.MULTILINE)
          .matcher(Files.readString(Path.of("/proc/self/maps")))
          .results()
          .map(found -> Path.of(found.group(1)))
          .findFirst()
          .orElseThrow(() -> new KitException("comms.image needs a host with the GNU C library"));
    } catch (IOException e) {
      throw new KitException("cannot read /proc/self/maps: " + e, e);
    }
  }
}
