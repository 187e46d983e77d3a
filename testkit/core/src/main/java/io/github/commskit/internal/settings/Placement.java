package io.github.commskit.internal.settings;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The ranks' hosts: what they are, which files they have, and their limits.
 *
 * @param projectRoot the top directory of a multi-module build, else the base directory
 * @param memoryLimit the bytes of memory at which a rank is killed
 */
public record Placement(
    RuntimeChoice runtime,
    Optional<String> image,
    List<Path> mounts,
    Path projectRoot,
    Optional<String> namespace,
    Optional<Path> podTemplate,
    RdmaChoice rdma,
    KvmChoice kvm,
    Optional<Path> kernel,
    Path cacheDirectory,
    long memoryLimit,
    long shmSize) {

  /** The values of {@code comms.runtime}. */
  public enum RuntimeChoice {
    AUTO,
    CONTAINER,
    KUBERNETES,
    PROCESS
  }

  /** The values of {@code comms.rdma}. */
  public enum RdmaChoice {
    AUTO,
    GUEST,
    OFF
  }

  /** The values of {@code comms.kvm}. */
  public enum KvmChoice {
    AUTO,
    OFF
  }
}
