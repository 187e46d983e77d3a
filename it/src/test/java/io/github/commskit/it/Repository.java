package io.github.commskit.it;

import java.nio.file.Path;

/** A local Maven repository that holds one build of comms. */
record Repository(Path directory, String version) {
  /** What this reactor has made. */
  static final Repository CURRENT =
      new Repository(Places.TARGET.resolve("repository"), System.getProperty("it.version"));

  Path jar(String artifactId) {
    return directory.resolve(
        Path.of("io/github/commskit", artifactId, version, artifactId + "-" + version + ".jar"));
  }
}
