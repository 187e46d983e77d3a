package io.github.commskit.internal.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The parameters of a run.
 *
 * @param command the user's rank program, or empty for a built-in stack
 * @param knownFailuresInPom whether more are to be listed in a POM, and not on the command line
 * @param environment what the ranks get from the caller and from the POM
 * @param projectRoot the top directory of a multi-module build, else the base directory
 * @param replay the Maven command that repeats this run, without its selection and seed
 */
public record Settings(
    StackKind stack,
    Optional<Path> library,
    List<String> command,
    Optional<String> image,
    List<Path> mounts,
    int ranks,
    RuntimeChoice runtime,
    RdmaChoice rdma,
    Optional<Path> kernel,
    Path cacheDirectory,
    Selection selection,
    List<KnownFailure> knownFailures,
    boolean knownFailuresInPom,
    boolean strict,
    long seed,
    Duration timeout,
    Map<String, String> environment,
    Path baseDirectory,
    Path projectRoot,
    Path reportsDirectory,
    String replay) {

  /** The values of {@code comms.stack}. */
  public enum StackKind {
    REFERENCE,
    NCCL,
    NET_PLUGIN
  }

  /** The values of {@code comms.runtime}. */
  public enum RuntimeChoice {
    AUTO,
    CONTAINER,
    PROCESS
  }

  /** The values of {@code comms.rdma}. */
  public enum RdmaChoice {
    AUTO,
    GUEST,
    OFF
  }

  /** Ids that are expected to fail. The reason may be empty. */
  public record KnownFailure(IdPattern pattern, String reason) {}
}
