package io.github.commskit.it;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The release, built from the git history and kept under target. It has the version string of the
 * current build, so the two cannot share a Maven repository.
 *
 * <p>{@code Build.withNoPom().using(Release.repository())} runs the released plugin.
 */
final class Release {
  /** Reports that releases wrote. */
  static final Path REPORTS = Places.MODULE.resolve("released");

  private static final String COMMIT = "310d657ced0eadb6a3faabfdd4dd09c38b46ea2d";
  private static final String VERSION = "0.1.0-SNAPSHOT";
  private static final String ROOT = Places.MODULE.getParent().toString();
  private static final Path CACHE = Places.TARGET.resolve("release").resolve(COMMIT);

  private Release() {}

  static boolean isInHistory() {
    return Shell.succeeds("git", "-C", ROOT, "cat-file", "-e", COMMIT + "^{commit}");
  }

  /** A build in a copy of one of the release's projects, against the current build. */
  static Build project(String name) {
    return Build.inCopyOf(sources().resolve("it/projects").resolve(name));
  }

  /** A {@code comms-report.json} that a release wrote, such as nccl-2.26.2 or 310d657/nccl. */
  static Path report(String name) {
    return REPORTS.resolve("reports").resolve(name + ".json");
  }

  /** The release's files, which are not to be changed. */
  static synchronized Path sources() {
    Tier.require(Tier.HISTORY);
    Path sources = CACHE.resolve("sources");
    if (!Files.exists(sources)) {
      Path draft = Places.fresh("release");
      String archive = draft + ".tar";
      Shell.run("git", "-C", ROOT, "archive", "-o", archive, COMMIT);
      Shell.run("tar", "-xf", archive, "-C", draft.toString());
      keep(draft, sources);
    }
    return sources;
  }

  /** The release's C rank program, on its own header. */
  static synchronized Path cRank() {
    Tier.require(Tier.COMPILER);
    Path directory = CACHE.resolve("c-rank");
    if (!Files.exists(directory)) {
      keep(compileCRank(sources().resolve("testkit/include")), directory);
    }
    return directory.resolve("rank");
  }

  /** Gives a new directory that has the release's C rank program as ./rank. */
  static Path compileCRank(Path include) {
    Tier.require(Tier.COMPILER);
    Path copy = Build.inCopyOf(sources().resolve("it/ranks/c")).directory();
    Shell.run("cp", include + "/comms_rank.h", copy.toString());
    Shell.run("make", "-C", copy.toString(), "INCLUDE=.", "OUT=.", "CFLAGS=-O0 -g");
    return copy;
  }

  /** The release's jars and its plugin. */
  static synchronized Repository repository() {
    Path sources = sources();
    Path directory = CACHE.resolve("repository");
    if (!Files.exists(directory)) {
      Path draft = Places.fresh("release-repository");
      Build.inCopyOf(sources)
          .using(new Repository(draft, VERSION))
          .run(
              "--projects=!it",
              "-Dmaven.test.skip",
              "-Dmaven.javadoc.skip",
              "-Dmaven.source.skip",
              "install")
          .assertSucceeded();
      keep(draft, directory);
    }
    return new Repository(directory, VERSION);
  }

  /** By a rename, so that an interrupted test leaves no half of it in the cache. */
  private static void keep(Path draft, Path place) {
    Shell.run("mkdir", "-p", CACHE.toString());
    Shell.run("mv", "-T", draft.toString(), place.toString());
  }
}
