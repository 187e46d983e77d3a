package io.github.commskit.internal.guest;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The machine that guests are prepared on.
 *
 * @param root where {@code /boot}, {@code /lib/modules}, {@code /dev} and {@code /proc} are
 */
record Host(Path root, List<Path> searchPath, String architecture, boolean mayUseKvm) {
  record Output(int status, String text) {}

  static Host local(boolean mayUseKvm) {
    // An ordinary user's PATH often lacks the directories that hold ip, tc and nft.
    String path = Objects.requireNonNullElse(System.getenv("PATH"), "") + ":/usr/sbin:/sbin";
    return new Host(
        Path.of("/"),
        Stream.of(path.split(File.pathSeparator)).map(Path::of).filter(Path::isAbsolute).toList(),
        System.getProperty("os.arch"),
        mayUseKvm);
  }

  Stream<Path> programs(String name) {
    return searchPath.stream()
        .map(directory -> directory.resolve(name))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file));
  }

  Optional<Path> program(String name) {
    return programs(name).findFirst();
  }

  /** What a snapshot taken under KVM depends on; nothing if KVM cannot be opened. */
  Optional<String> kvmPlatform() throws IOException {
    Path device = root.resolve("dev/kvm");
    if (!mayUseKvm || !Files.isReadable(device) || !Files.isWritable(device)) {
      return Optional.empty();
    }
    try (Stream<String> lines = Files.lines(root.resolve("proc/cpuinfo"))) {
      String processor =
          lines
              .takeWhile(line -> !line.isBlank())
              .filter(line -> line.startsWith("model name") || line.startsWith("flags"))
              .collect(Collectors.joining("\n"));
      return Optional.of(processor + Files.readString(root.resolve("proc/sys/kernel/osrelease")));
    }
  }

  /** Runs a program to its end, in the C locale, and returns both of its streams as one. */
  static Output run(Path program, List<String> arguments, Path directory, Duration limit)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(arguments);
    Path log = Files.createTempFile("comms-", ".log");
    try {
      ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
      builder.environment().put("LC_ALL", "C");
      Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      try {
        process.getOutputStream().close();
        if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
          throw new IOException(
              String.join(" ", command) + " did not end within " + limit.toSeconds() + " s");
        }
      } finally {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
      String text = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
      return new Output(process.exitValue(), text.strip());
    } finally {
      Files.delete(log);
    }
  }
}
