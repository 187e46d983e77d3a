package io.github.commskit.internal.container;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a user has installed in {@code ~/.local}, as {@code pip install --user} does. The rest of
 * that directory holds key rings and tokens.
 */
final class UserPackages {
  private static final List<String> CODE = List.of("bin", "sbin", "lib", "lib64", "libexec");

  /** A line of a {@code .pth} file, or a path in the module that finds an editable install. */
  private static final Pattern SOURCES = Pattern.compile("(?m)^(/.*\\S)|: '(/[^']+)'");

  private UserPackages() {}

  static List<Path> of(Map<String, String> environment) {
    Path prefix =
        Path.of(
            environment.getOrDefault(
                "PYTHONUSERBASE",
                environment.getOrDefault("HOME", System.getProperty("user.home")) + "/.local"));
    List<Path> paths = new ArrayList<>(CODE.stream().map(prefix::resolve).toList());
    for (Path library : entries(prefix.resolve("lib"))) {
      // Such as Open MPI's texts, without which it does not start.
      paths.add(prefix.resolve("share").resolve(library.getFileName()));
      entries(library.resolve("site-packages")).stream()
          .filter(file -> file.toString().matches(".*(\\.pth|/__editable__[^/]*\\.py)"))
          .flatMap(UserPackages::sourcesIn)
          .forEach(paths::add);
    }
    return paths.stream().filter(Path::isAbsolute).filter(Files::exists).toList();
  }

  private static Stream<Path> sourcesIn(Path file) {
    try {
      return SOURCES
          .matcher(Files.readString(file, StandardCharsets.UTF_8))
          .results()
          .map(found -> found.group(found.group(1) == null ? 2 : 1))
          .flatMap(path -> Stream.of(path, path + ".py"))
          .map(path -> Path.of(path).normalize());
    } catch (IOException pythonSkipsItToo) {
      return Stream.empty();
    }
  }

  private static List<Path> entries(Path directory) {
    File[] files = directory.toFile().listFiles();
    return files == null ? List.of() : Stream.of(files).map(File::toPath).toList();
  }
}
