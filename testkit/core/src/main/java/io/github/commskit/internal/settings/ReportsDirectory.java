package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.ReportFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The directory that a run fills, once it has deleted the last run's reports.
 *
 * @param usual whether it is the default one, which is the kit's by its name
 * @param baseline the paths of {@code comms.baseline}
 * @param perhapsBaseline the values of misspelt parameters, one of which may be meant as that
 */
public record ReportsDirectory(
    Path path, boolean usual, List<Path> baseline, List<Path> perhapsBaseline) {
  /** Where an exploration puts its plans. */
  public static final String PLANS = "plans";

  static final String JSON = "comms-report.json";

  /** What every run writes. */
  static final List<String> REPORTS =
      List.of(JSON, "index.html", "summary.md", "annotations.txt", "libraries.log");

  /** Makes it, or refuses one that is in use for something else. */
  public void claim() {
    if (ReportFiles.hasList(path)) {
      return;
    }
    boolean marked = Files.exists(path.resolve(ReportFiles.LIST));
    if (!usual && !marked && Files.exists(path) && !isEmptyDirectory()) {
      throw new KitException(
          "comms.reportsDirectory: " + path + " holds other files and no reports; name a new one");
    }
    ReportFiles.startList(path, marked ? UnlistedReports.in(path) : List.of());
  }

  /**
   * Deletes the last run's files. Throws if the new reports would replace a baseline, or a file
   * that no run wrote; even then no other old report stays.
   */
  public void empty() {
    List<Path> spared =
        Stream.concat(baseline.stream(), perhapsBaseline.stream())
            .flatMap(this::filesOf)
            .filter(file -> file.startsWith(real(path)))
            .map(file -> path.resolve(real(path).relativize(file)))
            .toList();
    // A plan may have taken hours to find, and replaying one must not cost the others.
    ReportFiles.deleteAll(
        path, file -> spared.contains(file) || file.startsWith(path.resolve(PLANS)));
    baseline.forEach(this::requireSafe);
    REPORTS.forEach(name -> ReportFiles.requireRoom(path.resolve(name)));
  }

  private void requireSafe(Path named) {
    if (Files.isDirectory(named) && real(path).startsWith(real(named))) {
      throw new KitException(
          "comms.baseline: "
              + named
              + " holds the reports that this run would replace; copy "
              + JSON
              + " to a place outside "
              + path
              + ", and name the copy");
    }
    if (filesOf(named).anyMatch(this::wouldReplace)) {
      throw new KitException(
          "comms.baseline: this run would replace "
              + named
              + " with its own report; copy the file to a place outside "
              + path
              + ", and name the copy");
    }
  }

  private boolean wouldReplace(Path file) {
    Path here = real(path);
    return file.equals(here.resolve(JSON))
        || (file.startsWith(here) && !isInOtherReports(file) && ReportFiles.isWrittenByARun(file));
  }

  /** Such as in a copy of the whole directory, which has a list of its own. */
  private boolean isInOtherReports(Path file) {
    return Stream.iterate(file.getParent(), above -> !real(path).equals(above), Path::getParent)
        .anyMatch(ReportFiles::hasList);
  }

  /** The real places of the reports that a path names. */
  private Stream<Path> filesOf(Path named) {
    if (!Files.isDirectory(named)) {
      return Stream.of(real(named));
    } else if (real(path).startsWith(real(named))) {
      return Stream.of(real(path).resolve(JSON));
    } else if (!baseline.contains(named)) {
      return Stream.of(real(named.resolve(JSON)));
    }
    try (Stream<Path> files = Files.walk(real(named))) {
      return files
          .filter(file -> file.endsWith(JSON))
          .map(ReportsDirectory::real)
          .toList()
          .stream();
    } catch (IOException | UncheckedIOException e) {
      // It cannot be read as a baseline either, and that is reported.
      return Stream.of(real(named.resolve(JSON)));
    }
  }

  private static Path real(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException missing) {
      return file;
    }
  }

  private boolean isEmptyDirectory() {
    try (Stream<Path> entries = Files.list(path)) {
      return entries.findAny().isEmpty();
    } catch (IOException noDirectory) {
      return false;
    }
  }
}
