package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.node.KitPrograms;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The agent, the rank programs and the simulated GPU that this jar carries, unpacked, and their
 * command lines.
 */
public final class JavaPrograms {
  /** For JVMs that are small, short-lived and many, and whose standard output is the protocol's. */
  private static final List<String> LEAN =
      List.of(
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          // Under emulation, compiling what runs only at start-up doubles the time that it takes.
          "-XX:CompileThresholdScaling=10",
          // Code that runs for every connection is compiled at the usual time.
          "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=CompileThresholdScaling,sun.nio.ch.*::*,0.1",
          "-XX:CompileCommand=CompileThresholdScaling,java.nio.*::*,0.1",
          "-XX:CompileCommand=CompileThresholdScaling,java.net.*::*,0.1",
          "-XX:CompileCommand=CompileThresholdScaling,io.github.commskit.*::*,0.1",
          "-XX:-UsePerfData",
          "-Xshare:auto",
          "-Xms8m",
          "-XX:+DisplayVMOutputToStderr",
          "-Xlog:disable",
          "-XX:+SuppressFatalErrorMessage",
          "-Djna.encoding=UTF-8");

  private static final List<String> JARS = List.of("agent.jar", "rank.jar");

  /** A kit that was built for another processor than x86-64 lacks some. */
  private static final List<String> NATIVE =
      Stream.of(KitPrograms.NATIVE_RANK, KitPrograms.SIMULATED_GPU, "libcomms-cudart.so")
          .filter(name -> JavaPrograms.class.getResource("/META-INF/comms/" + name) != null)
          .toList();

  private final Path directory;
  private final List<List<String>> fastStart;

  private JavaPrograms(Path directory) {
    this.directory = directory;
    this.fastStart =
        Parallel.map(
            JARS, jar -> FastStart.prepare(directory.resolve(jar), jar.equals("rank.jar")));
  }

  /** Unpacks into a directory named by the files' checksum, so that versions never mix. */
  public static JavaPrograms unpack(Path cacheDirectory) {
    Map<String, byte[]> files = new TreeMap<>();
    Stream.concat(JARS.stream(), NATIVE.stream()).forEach(name -> files.put(name, resource(name)));
    // A cryptographic hash would take 50 ms, and the files are compared below in any case.
    CRC32 checksum = new CRC32();
    files.values().forEach(checksum::update);
    Path directory =
        cacheDirectory.resolve("programs").resolve(Long.toHexString(checksum.getValue()));
    files.forEach(
        (name, bytes) -> {
          if (!Directories.holds(directory.resolve(name), bytes)) {
            Directories.write(directory.resolve(name), bytes);
          }
        });
    NATIVE.forEach(name -> makeExecutable(directory.resolve(name)));
    return new JavaPrograms(directory);
  }

  private static void makeExecutable(Path file) {
    try {
      if (!Files.isExecutable(file)) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    } catch (IOException e) {
      throw new KitException("cannot make " + file + " executable: " + e, e);
    }
  }

  /** Whether the native rank program was built, and for this machine's processor. */
  public static boolean hasNativeRank() {
    int machineInElfHeader = 18;
    return NATIVE.contains(KitPrograms.NATIVE_RANK)
        && System.getProperty("os.arch")
            .equals(
                resource(KitPrograms.NATIVE_RANK)[machineInElfHeader] == 62 ? "amd64" : "aarch64");
  }

  public static boolean hasSimulatedGpu() {
    return NATIVE.contains(KitPrograms.SIMULATED_GPU) && hasNativeRank();
  }

  public static Path javaHome() {
    return Path.of(System.getProperty("java.home"));
  }

  /** Must be visible wherever one of the programs runs. */
  public Path directory() {
    return directory;
  }

  /** The programs wherever this machine's JDK and cache are visible at their own paths. */
  public KitPrograms local() {
    return new KitPrograms(
        javaHome(), directory, List.of(), command("rank.jar"), command("agent.jar"));
  }

  /**
   * The programs on a machine to which the jars have been copied, with another Java runtime.
   *
   * @param loader comes before each program that is to run on this machine's C library
   */
  public static KitPrograms elsewhere(Path javaHome, List<String> loader, Path directory) {
    List<List<String>> commands =
        JARS.stream()
            .map(
                jar ->
                    Stream.of(
                            loader,
                            List.of(javaHome.resolve("bin/java").toString()),
                            LEAN,
                            List.of(
                                "-Djna.boot.library.path=" + directory,
                                "-Djna.platform.library.path=",
                                "-jar",
                                directory.resolve(jar).toString()))
                        .flatMap(List::stream)
                        .toList())
            .toList();
    return new KitPrograms(javaHome, directory, loader, commands.get(1), commands.get(0));
  }

  /** What {@link #elsewhere} needs of {@link #directory}. */
  public List<Path> files() {
    return Stream.of(JARS, NATIVE, List.of(FastStart.DISPATCHER))
        .flatMap(List::stream)
        .map(directory::resolve)
        .toList();
  }

  private List<String> command(String jar) {
    List<String> command = new ArrayList<>();
    command.add(javaHome().resolve("bin/java").toString());
    command.addAll(LEAN);
    command.addAll(fastStart.get(JARS.indexOf(jar)));
    command.addAll(List.of("-jar", directory.resolve(jar).toString()));
    return List.copyOf(command);
  }

  private static byte[] resource(String name) {
    try (InputStream in = JavaPrograms.class.getResourceAsStream("/META-INF/comms/" + name)) {
      if (in == null) {
        throw new KitException("comms-testkit lacks its " + name + "; build it with `mvn install`");
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new KitException("cannot read " + name + " from comms-testkit: " + e, e);
    }
  }
}
