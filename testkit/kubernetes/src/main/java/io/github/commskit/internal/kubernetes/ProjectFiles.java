package io.github.commskit.internal.kubernetes;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.runtime.NamedFiles;
import io.github.commskit.internal.settings.Subject;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files that the command, the library and {@code comms.mounts} name.
 *
 * @param brought those that are copied, each to its own path
 * @param expected those that the image must have
 * @param directories those that must be writable in a pod for that, and the working directory
 */
record ProjectFiles(List<Path> brought, List<Path> expected, List<Path> directories) {
  /** Every byte crosses the API server once for each pod. */
  static final long LARGEST = 64L << 20;

  /** A volume over one of these would hide what the image needs. */
  private static final List<String> THE_IMAGES =
      List.of("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/proc", "/sys", "/dev");

  /** Build containers keep their projects here. */
  private static final List<String> SOURCES = List.of("/usr/src", "/usr/local/src");

  private static final Set<String> SHARED = Set.of("/", "/tmp", "/var", "/run");

  static ProjectFiles of(Subject subject, List<Path> mounts) {
    List<Path> named =
        Stream.concat(
                NamedFiles.of(subject).stream()
                    .filter(Files::isRegularFile)
                    .flatMap(ProjectFiles::withModules),
                mounts.stream().flatMap(ProjectFiles::filesIn))
            .map(Path::normalize)
            .filter(file -> !isTheImages(file))
            .distinct()
            .toList();
    List<Path> brought = named.stream().filter(ProjectFiles::isSmall).toList();
    List<Path> expected =
        Stream.concat(named.stream(), subject.library().stream())
            .filter(file -> !brought.contains(file))
            .distinct()
            .toList();
    List<Path> directories = new ArrayList<>();
    Stream<Path> parents = brought.stream().map(file -> Objects.requireNonNull(file.getParent()));
    for (Path directory :
        Stream.concat(parents, Stream.of(subject.baseDirectory())).sorted().toList()) {
      if (!SHARED.contains(directory.toString())
          && !isTheImages(directory)
          && directories.stream().noneMatch(directory::startsWith)) {
        directories.add(directory);
      }
    }
    for (Path file : brought) {
      if (directories.stream().noneMatch(file::startsWith)) {
        throw new KitException(
            "cannot copy "
                + file
                + " into a pod, where its directory is shared; move it into a directory of its"
                + " own");
      }
    }
    return new ProjectFiles(brought, expected, List.copyOf(directories));
  }

  /** A Python script may import the modules and packages that lie beside it. */
  private static Stream<Path> withModules(Path file) {
    Path directory = Objects.requireNonNull(file.getParent());
    if (!file.toString().endsWith(".py")
        || isTheImages(file)
        || SHARED.contains(directory.toString())) {
      return Stream.of(file);
    }
    return Stream.of(
            Objects.requireNonNullElse(directory.toFile().listFiles(), new File[] {file.toFile()}))
        .map(File::toPath)
        .sorted()
        .flatMap(
            entry -> Files.exists(entry.resolve("__init__.py")) ? filesIn(entry) : Stream.of(entry))
        .filter(entry -> entry.toString().endsWith(".py") && Files.isRegularFile(entry));
  }

  static boolean isTheImages(Path path) {
    return THE_IMAGES.stream().anyMatch(path::startsWith)
        && SOURCES.stream().noneMatch(path::startsWith);
  }

  static boolean isSmall(Path file) {
    return file.toFile().length() <= LARGEST;
  }

  static Stream<Path> filesIn(Path top) {
    try (Stream<Path> files = Files.walk(top, FileVisitOption.FOLLOW_LINKS)) {
      return files.filter(Files::isRegularFile).sorted().toList().stream();
    } catch (IOException | UncheckedIOException e) {
      throw new KitException("cannot list " + top + ": " + e, e);
    }
  }
}
