package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.library.LibraryFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps what was read from a library, since hundreds of rank processes start in one run. */
final class InternalsCache {
  private final Path directory;

  InternalsCache(Path directory) {
    this.directory = directory;
  }

  Internals get(LibraryFile library) throws IOException {
    String identity = identityOf(library.path());
    Path file = directory.resolve("nccl-" + Integer.toHexString(identity.hashCode()) + ".layout");
    List<String> lines = Files.isReadable(file) ? Files.readAllLines(file) : List.of();
    if (!lines.isEmpty() && lines.get(0).equals(identity)) {
      Map<String, Long> values = new HashMap<>();
      for (String line : lines.subList(1, lines.size())) {
        int equals = line.indexOf('=');
        values.put(line.substring(0, equals), Long.parseLong(line.substring(equals + 1)));
      }
      return new Internals(values);
    }
    Internals internals = Internals.read(library);
    store(file, identity, internals);
    return internals;
  }

  /** Changes with any rebuild of the library, and with what this adapter asks of it. */
  private static String identityOf(Path library) throws IOException {
    return library.toRealPath()
        + " "
        + Files.size(library)
        + " "
        + Files.getLastModifiedTime(library).toMillis()
        + " "
        + List.of(Internals.Entry.values())
        + List.of(Internals.Layout.values());
  }

  private void store(Path file, String identity, Internals internals) {
    StringBuilder text = new StringBuilder(identity).append('\n');
    for (Map.Entry<String, Long> value : internals.values().entrySet()) {
      text.append(value.getKey()).append('=').append(value.getValue()).append('\n');
    }
    try {
      Files.createDirectories(directory);
      Path draft = Files.createTempFile(directory, "nccl-", ".draft");
      Files.move(Files.writeString(draft, text), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      System.err.println("cannot cache the library's layout, so each rank runs gdb: " + e);
    }
  }
}
