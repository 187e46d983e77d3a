package io.github.commskit.stacks.internal.library;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The writable directory that all ranks share, and that outlives them. */
public final class CacheDirectory {
  static final String VARIABLE = "COMMS_CACHE_DIR";

  private CacheDirectory() {}

  public static Optional<Path> of(Map<String, String> environment) {
    String directory = environment.getOrDefault(VARIABLE, "");
    return directory.isEmpty() ? Optional.empty() : Optional.of(Path.of(directory));
  }
}
