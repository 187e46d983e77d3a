package io.github.commskit.it;

/** Options that make Maven's JVM start faster, since that is much of a short build. */
final class MavenOptions {
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  /** Relative to a build's directory, because MAVEN_OPTS cannot take a path with spaces. */
  private static final String ARCHIVE = "../maven.jsa";

  private static boolean archived;

  private MavenOptions() {}

  /** Adds class data sharing. The first call runs a build that writes the archive. */
  static synchronized String withSharedClasses() {
    if (!archived) {
      Build.of("reference")
          .using(Repository.CURRENT)
          .asProcesses()
          .with("scenarios", "protocol.quit")
          .variable("MAVEN_OPTS", QUICK_START + " -XX:ArchiveClassesAtExit=" + ARCHIVE)
          .verify()
          .assertSucceeded();
      archived = true;
    }
    return QUICK_START + " -XX:SharedArchiveFile=" + ARCHIVE;
  }
}
