package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.library.CacheDirectory;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.net.KernelRandom;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps numbers that were read from a library, since hundreds of rank processes start in one run.
 * Any number of them may fill it at once: a file appears whole or not at all.
 */
final class LibraryCache {
  private final @Nullable Path file;
  private final String identity;

  /** The subject names the file. The question must change whenever other values are asked for. */
  LibraryCache(
      Map<String, String> environment, LibraryFile library, String subject, String question)
      throws IOException {
    Path path = library.path();
    identity =
        path.toRealPath()
            + " "
            + Files.size(path)
            + " "
            + Files.getLastModifiedTime(path).toMillis()
            + " "
            + question;
    Optional<Path> directory = CacheDirectory.of(environment);
    file =
        directory.isEmpty()
            ? null
            : directory
                .get()
                .resolve("nccl-" + Integer.toHexString(identity.hashCode()) + "." + subject);
  }

  Optional<Map<String, Long>> load() throws IOException {
    if (file == null || !Files.isReadable(file)) {
      return Optional.empty();
    }
    String[] lines;
    try (InputStream in = new FileInputStream(file.toFile())) {
      lines = new String(in.readAllBytes(), StandardCharsets.UTF_8).split("\n", -1);
    }
    if (!lines[0].equals(identity)) {
      return Optional.empty();
    }
    Map<String, Long> values = new HashMap<>();
    for (int i = 1; i < lines.length; i++) {
      int equals = lines[i].indexOf('=');
      values.put(lines[i].substring(0, equals), Long.parseLong(lines[i].substring(equals + 1)));
    }
    return Optional.of(values);
  }

  /** Returns the values. */
  Map<String, Long> store(Map<String, Long> values) {
    if (file == null) {
      return values;
    }
    StringBuilder text = new StringBuilder(identity);
    for (Map.Entry<String, Long> value : values.entrySet()) {
      text.append('\n').append(value.getKey()).append('=').append(value.getValue());
    }
    try {
      Files.createDirectories(file.getParent());
      // Files.createTempFile would seed a SecureRandom, which takes seconds under emulation.
      Path draft = Path.of(file + "." + HexFormat.of().formatHex(KernelRandom.bytes(8)));
      Files.move(Files.writeString(draft, text), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      System.err.println(
          "cannot cache what was read from the library, so each rank reads it: " + e);
    }
    return values;
  }
}
