package io.github.commskit.agent.internal.os;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.StringArray;
import io.github.commskit.wire.agent.Command;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Starts programs with {@code posix_spawn}. Unlike {@link ProcessBuilder} it needs no helper
 * program in the child's file system, and gives the child a session of its own.
 */
public final class Spawner {
  private static final int OPAQUE_BYTES = 1024;
  private static final short SETSIGDEF_SETSIGMASK_SETSID = 0x04 | 0x08 | 0x80;
  private static final int ENOENT = 2;

  /** Other threads may open this many more descriptors while a child is being started. */
  private static final int DESCRIPTOR_HEADROOM = 128;

  private static final Optional<com.sun.jna.Function> CLOSE_FROM = findCloseFrom();

  private Spawner() {}

  /** A started program and the agent's ends of its streams. */
  public record Child(int pid, Pipe input, Pipe output, Pipe errors) {}

  public static Child spawn(
      List<String> arguments,
      Map<String, String> environment,
      String directory,
      int extraDescriptors)
      throws IOException {
    if (extraDescriptors > 0 && Limits.descriptors() < extraDescriptors + DESCRIPTOR_HEADROOM) {
      throw new IOException(Command.Spawn.LOW_LIMIT);
    }
    String program = find(arguments.get(0), environment.getOrDefault("PATH", ""), directory);
    int[] input = pipe();
    int[] output = pipe();
    int[] errors = pipe();
    int[] childEnds = {input[0], output[1], errors[1]};
    try {
      int pid = start(program, arguments, environment, directory, childEnds, extraDescriptors);
      return new Child(pid, new Pipe(input[1]), new Pipe(output[0]), new Pipe(errors[0]));
    } catch (IOException e) {
      closeAll(input[1], output[0], errors[0]);
      throw e;
    } finally {
      closeAll(childEnds);
    }
  }

  /**
   * The command behind a shell that first reads its input to the end. A short program would
   * otherwise be over before it can be traced.
   */
  public static List<String> held(
      List<String> arguments, Map<String, String> environment, String directory)
      throws IOException {
    String program = find(arguments.get(0), environment.getOrDefault("PATH", ""), directory);
    if (!Files.isExecutable(Path.of(program)) || !Files.isExecutable(Path.of("/bin/sh"))) {
      return arguments;
    }
    return Stream.concat(
            Stream.of("/bin/sh", "-c", "read -r _; exec \"$@\"", "sh"), arguments.stream())
        .toList();
  }

  private static int start(
      String program,
      List<String> arguments,
      Map<String, String> environment,
      String directory,
      int[] streams,
      int extraDescriptors)
      throws IOException {
    List<String> variables = new ArrayList<>();
    environment.forEach((name, value) -> variables.add(name + "=" + value));
    try (Memory actions = new Memory(OPAQUE_BYTES);
        Memory attributes = new Memory(OPAQUE_BYTES);
        Memory signals = new Memory(OPAQUE_BYTES);
        StringArray argv = new StringArray(arguments.toArray(new String[0]), "UTF-8");
        StringArray envp = new StringArray(variables.toArray(new String[0]), "UTF-8")) {
      Libc.posix_spawnattr_init(attributes);
      Libc.posix_spawnattr_setflags(attributes, SETSIGDEF_SETSIGMASK_SETSID);
      Libc.sigemptyset(signals);
      Libc.posix_spawnattr_setsigmask(attributes, signals);
      Libc.sigfillset(signals);
      Libc.posix_spawnattr_setsigdefault(attributes, signals);

      Libc.posix_spawn_file_actions_init(actions);
      for (int stream = 0; stream < streams.length; stream++) {
        Libc.posix_spawn_file_actions_adddup2(actions, streams[stream], stream);
      }
      closeFrom(actions, streams.length);
      for (int extra = 0; extra < extraDescriptors; extra++) {
        Libc.posix_spawn_file_actions_addopen(actions, streams.length + extra, "/dev/null", 0, 0);
      }
      Libc.posix_spawn_file_actions_addchdir_np(actions, directory);
      int[] pid = new int[1];
      int error = Libc.posix_spawn(pid, program, actions, attributes, argv, envp);
      Libc.posix_spawn_file_actions_destroy(actions);
      if (error == ENOENT) {
        throw new IOException(
            program
                + " exists, but its interpreter or loader does not; check its first line and its"
                + " line ends");
      } else if (error != 0) {
        throw new IOException(program + ": " + Libc.strerror(error));
      }
      return pid[0];
    }
  }

  private static String find(String name, String searchPath, String directory) throws IOException {
    Path base = Path.of(directory);
    if (!Files.isDirectory(base)) {
      throw new IOException("the working directory " + directory + " does not exist there");
    }
    if (name.contains("/")) {
      Path program = base.resolve(name);
      if (!Files.exists(program)) {
        throw new IOException(program.normalize() + " does not exist");
      }
      return program.toString();
    }
    for (String entry : searchPath.split(":", -1)) {
      Path program = base.resolve(entry).resolve(name);
      if (Files.isRegularFile(program) && Files.isExecutable(program)) {
        return program.toString();
      }
    }
    throw new IOException(name + " was not found on the PATH");
  }

  /** The JVM opens files and sockets without close-on-exec. */
  private static void closeFrom(Memory actions, int first) {
    if (CLOSE_FROM.isPresent()) {
      CLOSE_FROM.get().invokeInt(new Object[] {actions, first});
      return;
    }
    int highest = 0;
    for (String name : Objects.requireNonNull(new File("/proc/self/fd").list())) {
      highest = Math.max(highest, Integer.parseInt(name));
    }
    for (int descriptor = first; descriptor <= highest + DESCRIPTOR_HEADROOM; descriptor++) {
      Libc.posix_spawn_file_actions_addclose(actions, descriptor);
    }
  }

  private static Optional<com.sun.jna.Function> findCloseFrom() {
    try {
      return Optional.of(
          com.sun.jna.Function.getFunction(
              Platform.C_LIBRARY_NAME, "posix_spawn_file_actions_addclosefrom_np"));
    } catch (UnsatisfiedLinkError beforeGlibc234) {
      return Optional.empty();
    }
  }

  private static int[] pipe() {
    int[] ends = new int[2];
    Libc.pipe2(ends, Libc.O_CLOEXEC);
    return ends;
  }

  private static void closeAll(int... descriptors) {
    for (int descriptor : descriptors) {
      Libc.close(descriptor);
    }
  }
}
