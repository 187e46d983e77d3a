package io.github.commskit.internal.guest;

import io.github.commskit.internal.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Directories that are made once and then only read. An entry appears whole or not at all, and of
 * several builds that want it, one makes it while the others wait.
 */
record Cache(Path directory) {
  private static final String INVENTORY = "inventory";
  private static final Duration LOCK_LIMIT = Duration.ofMinutes(20);

  interface Maker {
    void fill(Path directory) throws IOException, InterruptedException;
  }

  /** Returns nothing also for an entry whose files were lost or cut short since. */
  Optional<Path> find(String name) throws IOException {
    Path entry = directory.resolve(name);
    if (!Files.isRegularFile(entry.resolve(INVENTORY))) {
      return Optional.empty();
    }
    try {
      boolean whole = Files.readString(entry.resolve(INVENTORY)).equals(inventory(entry));
      return whole ? Optional.of(entry) : Optional.empty();
    } catch (NoSuchFileException beingReplaced) {
      return Optional.empty();
    }
  }

  Path findOrMake(String name, Consumer<String> progress, Maker maker)
      throws IOException, InterruptedException {
    Optional<Path> found = find(name);
    if (found.isPresent()) {
      return found.get();
    }
    try (FileChannel lock = openLock(name)) {
      if (!tryLock(lock)) {
        progress.accept("waiting for another build, which is making " + directory.resolve(name));
        Waits.until("the other build to make " + name, LOCK_LIMIT, () -> tryLock(lock));
      }
      found = find(name);
      return found.isPresent() ? found.get() : make(name, maker);
    }
  }

  private FileChannel openLock(String name) throws IOException {
    try {
      Files.createDirectories(directory);
      return FileChannel.open(
          directory.resolve(name + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new IOException(
          "cannot write to " + directory + "; set comms.cacheDirectory to a writable directory", e);
    }
  }

  private Path make(String name, Maker maker) throws IOException, InterruptedException {
    Path entry = directory.resolve(name);
    Path partial = directory.resolve(name + ".partial");
    Directories.delete(partial); // A build that was killed leaves it.
    try {
      Files.createDirectory(partial);
      maker.fill(partial);
      Files.writeString(partial.resolve(INVENTORY), inventory(partial));
      Directories.delete(entry);
      return Files.move(partial, entry, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Directories.delete(partial);
    }
  }

  private static boolean tryLock(FileChannel lock) {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException heldByAnotherThread) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String inventory(Path entry) throws IOException {
    try (Stream<Path> files = Files.list(entry)) {
      return files
          .filter(file -> !file.endsWith(INVENTORY))
          .sorted()
          .map(file -> file.getFileName() + " " + file.toFile().length() + "\n")
          .collect(Collectors.joining());
    }
  }
}
