package io.github.commskit.internal.guest;

/** Something that guests need and this machine lacks, with the one command that installs it. */
public record MissingPrerequisite(String cause, String command) {
  private static final String INSTALL = "sudo apt-get install ";

  static MissingPrerequisite install(String cause, String packages) {
    return new MissingPrerequisite(cause, INSTALL + packages);
  }

  /** Joins two that {@link #install} made. */
  MissingPrerequisite and(MissingPrerequisite other) {
    return new MissingPrerequisite(
        cause + ", and " + other.cause, command + " " + other.command.substring(INSTALL.length()));
  }

  /** The distribution's generic kernel has all that a guest needs. */
  static MissingPrerequisite ofKernel(String cause) {
    return new MissingPrerequisite(
        cause, "mvn comms:prepare (with comms.kernel unset, for the distribution's kernel)");
  }

  @Override
  public String toString() {
    return cause + "; run: " + command;
  }
}
