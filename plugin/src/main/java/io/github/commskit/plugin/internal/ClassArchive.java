package io.github.commskit.plugin.internal;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shortens the fork's start by class data sharing. One run lists the classes that it loads, and the
 * next archives them. So a machine that runs the kit only once pays nothing.
 */
public final class ClassArchive {
  private static final long DUMP_SECONDS = 120;

  private static final int MOST_KEPT = 12;

  private final Path directory;
  private @Nullable Path list;
  private @Nullable Path draft;

  /** The directory is one of its own. */
  public ClassArchive(Path directory) {
    this.directory = directory;
  }

  /**
   * None where the directory cannot be used, since this is only for speed. Each goal and runtime
   * loads other classes, and so has its own archive.
   */
  List<String> optionsFor(String java, List<String> classPath, String goal, String runtime)
      throws InterruptedException {
    if (!List.of("verify", "explore").contains(goal)
        || directory.toString().contains(File.pathSeparator)) {
      return List.of();
    }
    try {
      Files.createDirectories(directory);
      String name = nameOf(java, classPath, goal + " " + runtime);
      Path classes = directory.resolve(name + ".classes");
      Optional<Path> archive = archiveNamed(name);
      if (archive.isEmpty() && Files.exists(classes)) {
        dump(java, classPath, classes, name);
        archive = archiveNamed(name);
      }
      if (archive.isPresent()) {
        // A JVM that cannot use the archive starts without it, and says so.
        return archive.get().toFile().length() == 0
            ? List.of()
            : List.of("-XX:SharedArchiveFile=" + archive.get(), "-Xlog:cds*=off");
      }
      list = classes;
      draft = Files.createTempFile(directory, name, ".draft");
      return List.of("-XX:DumpLoadedClassList=" + draft);
    } catch (IOException unusable) {
      return List.of();
    }
  }

  /** A run that ended with an error may have loaded few classes. */
  void afterRun(boolean typical) {
    try {
      keepTheList(typical);
    } catch (IOException unusable) {
      // The run's outcome stands, since this is only for speed.
    }
  }

  private void keepTheList(boolean typical) throws IOException {
    if (draft != null && list != null && typical && Files.exists(draft)) {
      // Those with a source are the project's own.
      Files.write(
          draft,
          Files.readAllLines(draft, StandardCharsets.ISO_8859_1).stream()
              .filter(line -> !line.contains(" source: "))
              .toList(),
          StandardCharsets.ISO_8859_1);
      Files.move(draft, list, StandardCopyOption.ATOMIC_MOVE);
    } else if (draft != null) {
      Files.deleteIfExists(draft);
    }
  }

  /** A JVM refuses an archive once itself or a jar has changed. */
  private static String nameOf(String java, List<String> classPath, String work) {
    StringBuilder inputs = new StringBuilder(work);
    for (String file : Stream.concat(Stream.of(java), classPath.stream()).toList()) {
      inputs.append(file).append(new File(file).lastModified()).append(new File(file).length());
    }
    return UUID.nameUUIDFromBytes(inputs.toString().getBytes(StandardCharsets.UTF_8)).toString();
  }

  /** Its size is in its name, since a JVM dies of an archive that has been cut short. */
  private Optional<Path> archiveNamed(String name) {
    return files()
        .filter(file -> file.getName().equals(name + "-" + file.length() + ".jsa"))
        .map(File::toPath)
        .findFirst();
  }

  /** Where that fails, an empty archive keeps it from being tried again. */
  private void dump(String java, List<String> classPath, Path classes, String name)
      throws IOException, InterruptedException {
    removeOld();
    Path archive = Files.createTempFile(directory, name, ".draft");
    Process dump =
        new ProcessBuilder(
                java,
                "-Xshare:dump",
                "-XX:+UseSerialGC",
                "-XX:SharedClassListFile=" + classes,
                "-XX:SharedArchiveFile=" + archive,
                "-cp",
                String.join(File.pathSeparator, classPath))
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      if (!dump.waitFor(DUMP_SECONDS, TimeUnit.SECONDS) || dump.exitValue() != 0) {
        Files.deleteIfExists(archive);
        Files.createFile(archive);
      }
      Files.move(
          archive,
          directory.resolve(name + "-" + Files.size(archive) + ".jsa"),
          StandardCopyOption.ATOMIC_MOVE);
    } finally {
      dump.destroyForcibly();
      Files.deleteIfExists(archive);
    }
  }

  /** Each build of the kit has archives of its own, of 40 MB each. */
  private void removeOld() throws IOException {
    List<File> newestFirst =
        files()
            .filter(file -> file.getName().matches("[-\\p{XDigit}]{36,}\\.(jsa|classes|draft)"))
            .sorted(Comparator.comparing(File::lastModified).reversed())
            .toList();
    for (File old : newestFirst.stream().skip(MOST_KEPT).toList()) {
      Files.deleteIfExists(old.toPath());
    }
  }

  private Stream<File> files() {
    return Stream.ofNullable(directory.toFile().listFiles()).flatMap(Stream::of);
  }
}
