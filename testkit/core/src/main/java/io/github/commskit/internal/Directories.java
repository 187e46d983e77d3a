package io.github.commskit.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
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

  /** Deletes a tree, if it is there, and follows no links. */
  public static void delete(Path tree) {
    if (!Files.exists(tree, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(tree)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException e) {
      throw new KitException("cannot delete " + tree + ": " + e, e);
    }
  }
}
