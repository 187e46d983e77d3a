package io.github.commskit.internal.settings;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is under test, and what it is started with.
 *
 * @param named whether any parameter says what that is; if none does, the reference stack runs
 * @param command the user's program, or empty for a built-in stack
 * @param server what rank 0 runs in place of a plain program, or empty
 * @param shownCommand the command for messages and reports, with no secret in it
 * @param gpu what a plain program gets
 * @param environment what the ranks get from the caller and from the POM
 * @param secrets what must not be published of the command and the environment
 */
public record Subject(
    StackKind stack,
    boolean named,
    Optional<Path> library,
    List<String> command,
    List<String> server,
    Survivors survivors,
    String shownCommand,
    CommandKind commandKind,
    GpuChoice gpu,
    Map<String, String> environment,
    Secrets secrets,
    Path baseDirectory) {

  /** Whether the command speaks no rank protocol. */
  public boolean isPlainProgram() {
    return commandKind != CommandKind.COMMAND;
  }

  public boolean hasServer() {
    return !server.isEmpty();
  }

  public boolean startsRank0First() {
    return hasServer()
        || commandKind == CommandKind.LAUNCHER
        || Placeholders.namesIn(command).contains(Placeholders.SERVER);
  }

  /** The values of {@code comms.survivors}. */
  public enum Survivors {
    UNSET,
    FAIL,
    SUCCEED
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
    RCCL,
    NET_PLUGIN
  }

  /** The values of {@code comms.gpu}. */
  public enum GpuChoice {
    NONE,
    SIMULATED
  }
}
