package io.github.commskit.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** A local Maven repository that holds one build of comms. */
record Repository(Path directory, String version) {
  /** What this reactor has made. */
  static final Repository CURRENT =
      new Repository(Places.TARGET.resolve("repository"), System.getProperty("it.version"));

  String pluginDescriptor() {
    try (FileSystem jar = FileSystems.newFileSystem(jar("comms-maven-plugin"))) {
      return Files.readString(jar.getPath("META-INF/maven/plugin.xml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path jar(String artifactId) {
    return directory.resolve(
        Path.of("io/github/commskit", artifactId, version, artifactId + "-" + version + ".jar"));
  }
}
