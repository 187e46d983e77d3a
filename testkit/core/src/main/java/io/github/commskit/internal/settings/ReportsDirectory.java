package io.github.commskit.internal.settings;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The directory that a run empties and fills. It must never be one that holds anything else.
 *
 * @param usual whether it is the default one, which is the kit's by its name
 * @param baseline the paths of {@code comms.baseline}, which may lie in it
 */
public record ReportsDirectory(Path path, boolean usual, List<Path> baseline) {
  private static final String MARKER = ".comms-reports";

  /** Makes it, or refuses one that has the user's own files. */
  public void claim() {
    if (!usual
        && Files.exists(path)
        && !Files.exists(path.resolve(MARKER))
        && (!Files.isDirectory(path) || !entries().isEmpty())) {
      throw new KitException(
          "comms.reportsDirectory: "
              + path
              + " holds other files, and a run empties its directory; name a new one");
    }
    Directories.write(path.resolve(MARKER), "Each run of comms empties this directory.\n");
  }

  /** Deletes the last run's reports, but for a baseline among them. */
  public void empty() {
    entries().stream()
        .filter(entry -> !entry.endsWith(MARKER))
        .filter(
            entry ->
                baseline.stream()
                    .noneMatch(
                        kept ->
                            kept.startsWith(entry)
                                || kept.resolve("comms-report.json").equals(entry)))
        .forEach(Directories::delete);
  }

  private List<Path> entries() {
    try (Stream<Path> entries = Files.list(path)) {
      return entries.toList();
    } catch (IOException e) {
      throw new KitException("cannot list " + path + ": " + e, e);
    }
  }
}
