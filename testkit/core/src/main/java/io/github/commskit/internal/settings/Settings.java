package io.github.commskit.internal.settings;

import io.github.commskit.internal.time.Timing;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The parameters of a run.
 *
 * @param stackNamed whether any parameter says what is to be tested; if none does, the reference
 *     stack runs
 * @param command the user's program, or empty for a built-in stack
 * @param shownCommand the command for messages and reports, with no secret in it
 * @param parallel how many scenarios run at once; empty for as many as the machine can take
 * @param memoryLimit the bytes of memory at which a rank is killed
 * @param knownFailuresInPom whether more are to be listed in a POM, and not on the command line
 * @param environment what the ranks get from the caller and from the POM
 * @param projectRoot the top directory of a multi-module build, else the base directory
 * @param sourceRoot where the paths of annotations start: the checkout, if that is known
 * @param replay the Maven command that repeats this run, without its selection and seed
 */
public record Settings(
    StackKind stack,
    boolean stackNamed,
    Optional<Path> library,
    List<String> command,
    String shownCommand,
    CommandKind commandKind,
    Optional<String> image,
    List<Path> mounts,
    int ranks,
    RuntimeChoice runtime,
    Optional<String> namespace,
    Optional<Path> podTemplate,
    RdmaChoice rdma,
    Optional<Path> kernel,
    Path cacheDirectory,
    Selection selection,
    List<KnownFailure> knownFailures,
    boolean knownFailuresInPom,
    List<Path> baseline,
    boolean strict,
    boolean hold,
    long seed,
    Timing timing,
    OptionalInt parallel,
    long memoryLimit,
    long shmSize,
    Secrets secrets,
    Map<String, String> environment,
    Path baseDirectory,
    Path projectRoot,
    Path sourceRoot,
    Path reportsDirectory,
    String replay) {

  /** Whether the command speaks no rank protocol. */
  public boolean isPlainProgram() {
    return commandKind != CommandKind.COMMAND;
  }

  /** The parameter that has named the command. */
  public enum CommandKind {
    COMMAND,
    PROGRAM,
    LAUNCHER
  }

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
    KUBERNETES,
    PROCESS
  }

  /** The values of {@code comms.rdma}. */
  public enum RdmaChoice {
    AUTO,
    GUEST,
    OFF
  }
}
