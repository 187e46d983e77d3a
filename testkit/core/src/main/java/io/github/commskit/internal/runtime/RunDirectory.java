package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The run's scratch space. It is not under the project, because a socket's path must be short. */
public final class RunDirectory implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile("comms-run-(\\d+-\\d+)-\\d+");
  private static final int LONGEST_PARENT = 40;

  private final Path root;

  private RunDirectory(Path root) {
    this.root = root;
  }

  /** Also removes the directories of runs that were killed. */
  public static RunDirectory create() {
    String configured = System.getProperty("java.io.tmpdir");
    Path parent =
        Path.of(configured.length() <= LONGEST_PARENT ? configured : "/tmp").toAbsolutePath();
    String prefix = "comms-run-" + Owner.current() + "-";
    try (Stream<Path> entries = Files.list(parent)) {
      entries.filter(RunDirectory::isAbandoned).forEach(RunDirectory::sweep);
      return new RunDirectory(Files.createTempDirectory(parent, prefix));
    } catch (IOException e) {
      throw new KitException("cannot make a directory in " + parent + ": " + e, e);
    }
  }

  private static boolean isAbandoned(Path entry) {
    Matcher name = NAME.matcher(String.valueOf(entry.getFileName()));
    return name.matches() && Owner.isDead(name.group(1)) && Files.isWritable(entry);
  }

  /** What cannot be deleted is no reason to fail a build, and the next run will try again. */
  private static void sweep(Path directory) {
    try {
      Directories.delete(directory);
    } catch (KitException inUseOrNotOurs) {
      // See above.
    }
  }

  /** For the kit and its agents; never visible in a rank's container. */
  public Path control() {
    return Directories.create(root.resolve("control"));
  }

  /** Writable for ranks. */
  public Path forRanks() {
    return Directories.create(root.resolve("ranks"));
  }

  @Override
  public void close() {
    sweep(root);
  }
}
