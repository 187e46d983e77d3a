package io.github.commskit.internal.node;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How a program is started.
 *
 * @param extraDescriptors how many descriptors it inherits beyond its three streams
 * @param traceCrashes whether it is traced from its start, for its stack at a fatal signal or an
 *     exit
 * @param plain whether it is a plain program, and no stand-in for a host with signal handlers. It
 *     waits for the end of its input before it runs, so that faults can be set
 * @param hostPaths the directories of code that only hosts the stack, and gets no faults
 */
public record Launch(
    List<String> command,
    Map<String, String> environment,
    Path directory,
    int extraDescriptors,
    boolean traceCrashes,
    boolean plain,
    List<Path> hostPaths) {
  /** A start with nothing special about it. */
  public Launch(List<String> command, Map<String, String> environment, Path directory) {
    this(command, environment, directory, 0, false, false, List.of());
  }
}
