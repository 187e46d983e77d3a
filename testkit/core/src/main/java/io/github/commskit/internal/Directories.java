package io.github.commskit.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** File operations that report failure as the kit's error. */
public final class Directories {
  private Directories() {}

  public static Path create(Path directory) {
    try {
      return Files.createDirectories(directory);
    } catch (IOException e) {
      throw new KitException("cannot create " + directory + ": " + e, e);
    }
  }

  /** Replaces the file in one step, so that a reader or a killed run never leaves half of it. */
  public static void write(Path file, byte[] content) {
    Path draft =
        create(Objects.requireNonNull(file.getParent())).resolve("." + UUID.randomUUID() + ".tmp");
    try {
      Files.write(draft, content);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new KitException("cannot write " + file + ": " + e, e);
    }
  }

  public static void write(Path file, String text) {
    write(file, text.getBytes(StandardCharsets.UTF_8));
  }

  /** Whether the file is there with just this content. */
  public static boolean holds(Path file, byte[] content) {
    try {
      return Arrays.equals(Files.readAllBytes(file), content);
    } catch (IOException missing) {
      return false;
    }
  }

  /** Deletes a tree, if it is there, with its read-only directories. It follows no links. */
  public static void delete(Path tree) {
    try {
      deleteTree(tree);
    } catch (IOException | UncheckedIOException e) {
      throw new KitException("cannot delete " + tree + ": " + e, e);
    }
  }

  private static void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      if (!Files.isReadable(path) || !Files.isWritable(path) || !Files.isExecutable(path)) {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      }
      try (Stream<Path> entries = Files.list(path)) {
        for (Path entry : entries.toList()) {
          deleteTree(entry);
        }
      }
    }
    Files.deleteIfExists(path);
  }
}
