package io.github.commskit.internal.node;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The kit's own Java programs, as a node sees them.
 *
 * @param directory holds their jars, and the native part of JNA
 * @param stacks starts the built-in stack that the next argument names
 * @param agent starts the agent in the mode that the next argument names
 */
public record KitPrograms(Path javaHome, Path directory, List<String> stacks, List<String> agent) {
  public List<String> stack(List<String> arguments) {
    return Stream.concat(stacks.stream(), arguments.stream()).toList();
  }

  public List<String> agent(String... arguments) {
    return Stream.concat(agent.stream(), Stream.of(arguments)).toList();
  }
}
