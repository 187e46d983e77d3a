package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Does once, beside a jar, what its JVM would otherwise do at every start. Each scenario starts new
 * JVMs, and under emulation their start is most of its time.
 */
final class FastStart {
  private static final long DUMP_SECONDS = 120;
  static final String DISPATCHER = "libjnidispatch.so";

  private FastStart() {}

  /**
   * Makes what is not there yet, and gives the JVM options that use it.
   *
   * @param trains whether the jar's program has a training mode, which loads the classes that it
   *     usually needs
   */
  static List<String> prepare(Path jar, boolean trains) {
    List<String> options = new ArrayList<>();
    try (ZipFile contents = new ZipFile(jar.toFile())) {
      if (unpackJna(contents, jar.resolveSibling(DISPATCHER))) {
        // With a platform path set, even an empty one, JNA does not run ldconfig.
        options.add("-Djna.boot.library.path=" + jar.getParent());
        options.add("-Djna.platform.library.path=");
      }
      Path archive = archiveOf(jar);
      if (isWhole(archive)
          || dump(jar, contents, archive, trains ? Optional.of(options) : Optional.empty())) {
        options.add("-XX:SharedArchiveFile=" + archive);
        // Moving the archive to a random address would take a fifth of the start.
        options.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0"));
      }
    } catch (IOException e) {
      throw new KitException("cannot prepare " + jar + ": " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while preparing " + jar, e);
    }
    return List.copyOf(options);
  }

  private static boolean unpackJna(ZipFile jar, Path target) throws IOException {
    String platform = System.getProperty("os.arch").replace("amd64", "x86-64");
    ZipEntry entry = jar.getEntry("com/sun/jna/linux-" + platform + "/" + DISPATCHER);
    if (entry != null) {
      byte[] library = jar.getInputStream(entry).readAllBytes();
      if (!Directories.holds(target, library)) {
        Directories.write(target, library);
      }
    }
    return entry != null;
  }

  /** A JVM refuses a class-data archive once the JDK, or the jar's place or time, has changed. */
  private static Path archiveOf(Path jar) throws IOException {
    List<String> inputs =
        List.of(
            JavaPrograms.javaHome().toString(),
            System.getProperty("java.vm.version"),
            jar.toString(),
            Files.getLastModifiedTime(jar).toString());
    return Path.of(jar + "-" + Integer.toHexString(inputs.hashCode()) + ".jsa");
  }

  /** A JVM maps its archive unchecked, and dies of one that has been cut short. */
  private static boolean isWhole(Path archive) throws IOException {
    return Files.exists(archive) && Directories.holds(sizeFile(archive), sizeOf(archive));
  }

  private static Path sizeFile(Path archive) {
    return Path.of(archive + ".size");
  }

  private static byte[] sizeOf(Path file) throws IOException {
    return String.valueOf(Files.size(file)).getBytes(StandardCharsets.UTF_8);
  }

  /**
   * Archives the JDK's usual classes and all of the jar's; false on a JVM that cannot.
   *
   * @param training the options of a training run, whose classes then count as the usual ones
   */
  private static boolean dump(
      Path jar, ZipFile contents, Path archive, Optional<List<String>> training)
      throws IOException, InterruptedException {
    Path usual = JavaPrograms.javaHome().resolve("lib/classlist");
    if (!Files.exists(usual) || archive.toString().contains(":")) {
      return false;
    }
    Path draft = jar.resolveSibling("." + UUID.randomUUID() + ".tmp");
    Path list = Path.of(draft + ".list");
    Path trained = Path.of(draft + ".trained");
    try {
      Files.write(
          list,
          contents.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class"))
              .map(name -> name.substring(0, name.lastIndexOf('.')))
              .toList());
      boolean hasTrained =
          training.isPresent()
              && runJava(
                  training.get(),
                  "-Xshare:off",
                  "-XX:DumpLoadedClassList=" + trained,
                  "-jar",
                  jar.toString(),
                  "train");
      if (!runJava(
          List.of(),
          "-Xshare:dump",
          "-XX:SharedClassListFile=" + (hasTrained ? trained : usual),
          "-XX:ExtraSharedClassListFile=" + list,
          "-XX:SharedArchiveFile=" + draft,
          "-cp",
          jar.toString())) {
        return false;
      }
      byte[] size = sizeOf(draft);
      Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
      Directories.write(sizeFile(archive), size);
      return true;
    } finally {
      Files.deleteIfExists(list);
      Files.deleteIfExists(trained);
      Files.deleteIfExists(draft);
    }
  }

  private static boolean runJava(List<String> options, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(JavaPrograms.javaHome().resolve("bin/java").toString()));
    command.addAll(options);
    command.addAll(List.of(arguments));
    Process java =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      try (OutputStream input = java.getOutputStream()) {
        input.write("1 hello protocol=1\n2 leave\n".getBytes(StandardCharsets.US_ASCII));
      } catch (IOException readsNoInput) {
        // Only a training run does.
      }
      return java.waitFor(DUMP_SECONDS, TimeUnit.SECONDS) && java.exitValue() == 0;
    } finally {
      java.destroyForcibly();
    }
  }
}
