package io.github.commskit.internal.node;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The kit's own programs, as a node sees them.
 *
 * @param directory holds their jars, the native programs, and the native part of JNA
 * @param stacks starts the built-in stack that the next argument names
 * @param agent starts the agent in the mode that the next argument names
 */
public record KitPrograms(Path javaHome, Path directory, List<String> stacks, List<String> agent) {
  public static final String NATIVE_RANK = "comms-rank";
  public static final String SIMULATED_GPU = "libcomms-gpu.so";

  public List<String> nativeRank(List<String> arguments) {
    return Stream.concat(Stream.of(directory.resolve(NATIVE_RANK).toString()), arguments.stream())
        .toList();
  }

  public List<String> stack(List<String> arguments) {
    return Stream.concat(stacks.stream(), arguments.stream()).toList();
  }

  public List<String> agent(String... arguments) {
    return Stream.concat(agent.stream(), Stream.of(arguments)).toList();
  }
}
