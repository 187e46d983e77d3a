package io.github.commskit.internal.container;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.runtime.JavaPrograms;
import io.github.commskit.internal.runtime.NamedFiles;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.runtime.SharedLibraries;
import io.github.commskit.internal.settings.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses the host's files that containers see, read-only and at their own paths. */
public final class HostFiles {
  private static final List<String> USERLAND =
      List.of("/usr", "/bin", "/sbin", "/lib", "/lib64", "/opt");

  /** What programs need from /etc; the rest of it describes the host, or is secret. */
  private static final Pattern CONFIGURATION =
      Pattern.compile(
          "alternatives|ld\\.so\\..*|passwd|group|nsswitch\\.conf|protocols|services|localtime|os-release|java.*|python.*|perl|gdb|iproute2|libibverbs\\.d|libnl(-3)?|ucx|openmpi");

  /** Directories that many programs share: never mounted whole for the sake of one file. */
  private static final Set<String> SHARED =
      Set.of("/", "/tmp", "/var", "/var/tmp", "/run", "/home", "/etc");

  /** In a home directory, these hold the credentials of many programs. */
  private static final List<String> PRIVATE =
      List.of(
          ".local",
          ".local/share",
          ".config",
          ".cache",
          ".ssh",
          ".gnupg",
          ".aws",
          ".kube",
          ".docker",
          ".m2",
          ".cargo");

  private static final List<String> KERNEL = List.of("/proc", "/sys", "/dev");
  private static final Set<String> PREFIX_PARTS = Set.of("bin", "sbin", "shims", "lib", "lib64");

  private HostFiles() {}

  /** The host's programs and libraries, the JDK, and the kit's own programs. */
  public static List<Path> userland(JavaPrograms programs) {
    List<Path> paths = new ArrayList<>(USERLAND.stream().map(Path::of).toList());
    try (Stream<Path> entries = Files.list(Path.of("/etc"))) {
      entries
          .filter(entry -> CONFIGURATION.matcher(String.valueOf(entry.getFileName())).matches())
          .forEach(paths::add);
    } catch (IOException e) {
      throw new KitException("cannot list /etc: " + e, e);
    }
    paths.addAll(java(programs));
    return outermost(paths);
  }

  /** All that a rank sees of the host. In the user's image that leaves out the userland. */
  public static List<Path> forRanks(RunContext context) {
    Subject subject = context.subject();
    List<Path> paths =
        new ArrayList<>(List.of(subject.baseDirectory(), context.placement().projectRoot()));
    paths.removeIf(path -> isTooWide(path, subject));
    paths.addAll(context.placement().mounts());
    if (context.placement().image().isEmpty()) {
      paths.addAll(userland(context.programs()));
      paths.addAll(stackFiles(context));
      paths.addAll(userPackages(subject));
    } else if (subject.command().isEmpty()) {
      paths.addAll(java(context.programs()));
      NamedFiles.libraries(subject)
          .forEach(library -> paths.addAll(List.of(library, real(library))));
    } else {
      if (subject.gpu() == Subject.GpuChoice.SIMULATED) {
        paths.add(context.programs().directory());
        NamedFiles.libraries(subject)
            .forEach(library -> paths.addAll(List.of(library, real(library))));
      }
      // Only the project's own files, for a project that is too wide to be mounted: the image has
      // the rest.
      stackFiles(context).stream()
          .filter(
              path ->
                  path.startsWith(subject.baseDirectory())
                      && subject.baseDirectory().getParent() != null)
          .forEach(paths::add);
    }
    return outermost(paths);
  }

  /** All that a guest sees of the host: a rank's view, the userland, and the given programs. */
  public static List<Path> forGuests(RunContext context, List<Path> programs) {
    List<Path> paths = new ArrayList<>(forRanks(context));
    paths.addAll(userland(context.programs()));
    programs.stream()
        .map(program -> withSurroundings(program, context.subject()))
        .forEach(paths::add);
    return outermost(paths);
  }

  static List<Path> userPackages(Subject subject) {
    return UserPackages.of(subject.environment()).stream()
        .filter(path -> !isTooWide(path, subject))
        .toList();
  }

  private static List<Path> java(JavaPrograms programs) {
    List<Path> paths = new ArrayList<>(List.of(JavaPrograms.javaHome(), programs.directory()));
    // A distribution's JDK links to its configuration.
    Path security = real(JavaPrograms.javaHome().resolve("conf/security/java.security"));
    if (security.startsWith("/etc")) {
      paths.add(Path.of("/etc").resolve(security.getName(1)));
    }
    return paths;
  }

  /** The files that the command or library names, their installations, and their libraries. */
  private static List<Path> stackFiles(RunContext context) {
    Subject subject = context.subject();
    List<Path> named = new ArrayList<>(NamedFiles.of(subject));
    // A launcher starts a program that its command names further on.
    Stream.concat(
            subject.command().stream()
                .limit(subject.commandKind() == Subject.CommandKind.LAUNCHER ? Long.MAX_VALUE : 1),
            subject.server().stream().limit(1))
        .flatMap(program -> onPath(program, subject).stream())
        .forEach(named::add);
    for (String variable : List.of("LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH")) {
      Stream.of(subject.environment().getOrDefault(variable, "").split(":"))
          .filter(part -> part.startsWith("/"))
          .map(Path::of)
          .forEach(named::add);
    }
    List<Path> files = new ArrayList<>(named);
    named.stream()
        .filter(Files::isRegularFile)
        .forEach(file -> files.addAll(SharedLibraries.of(file, context)));
    return files.stream()
        .filter(Files::exists)
        .flatMap(file -> Stream.of(file.normalize(), real(file)))
        .map(file -> withSurroundings(file, subject))
        .filter(path -> !isTooWide(path, subject))
        .toList();
  }

  private static Optional<Path> onPath(String program, Subject subject) {
    return Stream.of(subject.environment().getOrDefault("PATH", "").split(":"))
        .filter(entry -> entry.startsWith("/") && !program.contains("/"))
        .map(entry -> Path.of(entry, program))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** A file comes with its directory, and one in bin or lib with its whole installation. */
  private static Path withSurroundings(Path file, Subject subject) {
    Path directory = Files.isDirectory(file) ? file : parentUnlessTooWide(file, subject);
    return PREFIX_PARTS.contains(String.valueOf(directory.getFileName()))
        ? parentUnlessTooWide(directory, subject)
        : directory;
  }

  private static Path parentUnlessTooWide(Path path, Subject subject) {
    Path parent = path.getParent();
    return parent == null || isTooWide(parent, subject) ? path : parent;
  }

  /** Whether it is a shared directory, or a part of the user's home with keys and other secrets. */
  static boolean isTooWide(Path directory, Subject subject) {
    Path real = real(directory);
    return SHARED.contains(directory.toString())
        || Stream.of(
                System.getProperty("user.home"), subject.environment().getOrDefault("HOME", "/"))
            .map(Path::of)
            .anyMatch(
                home ->
                    real(home).startsWith(real)
                        || PRIVATE.stream()
                            .anyMatch(name -> real(home.resolve(name)).equals(real)));
  }

  static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      return path;
    }
  }

  private static List<Path> outermost(List<Path> paths) {
    List<Path> kept = new ArrayList<>();
    for (Path path : new TreeSet<>(paths)) {
      if (Files.exists(path)
          && path.getParent() != null
          && KERNEL.stream().noneMatch(path::startsWith)
          && kept.stream().noneMatch(path::startsWith)) {
        kept.add(path);
      }
    }
    return List.copyOf(kept);
  }
}
