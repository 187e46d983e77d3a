package io.github.commskit.stacks.internal.library;

import com.sun.jna.StringArray;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Libraries that only work when they are loaded before the JVM. */
final class Preloads {
  private static final String VARIABLE = "LD_PRELOAD";
  private static final int F_SETFD = 2;
  private static final int FD_CLOEXEC = 1;

  private Preloads() {}

  /** The JDK's library that lets a handler see the faults that are not the JVM's own. */
  static Path signalChaining() {
    return Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
  }

  /**
   * The C++ runtime that ships beside the library, as in a conda prefix. A JVM that links the
   * system's would otherwise impose that one, however old it is.
   */
  static List<Path> runtimeBeside(LibraryFile file) throws IOException {
    List<Path> runtime = new ArrayList<>();
    for (String soname : List.of("libgcc_s.so.1", "libstdc++.so.6")) {
      Path sibling = file.path().toRealPath().resolveSibling(soname);
      if (file.dependencies().contains(soname) && Files.exists(sibling)) {
        runtime.add(sibling);
      }
    }
    return runtime;
  }

  static boolean isPreloaded(Path library) {
    return List.of(current().split("[: ]", -1)).contains(library.toString());
  }

  /** The loader splits its list at spaces and colons, and has no way to quote them. */
  static boolean canPreload(Path library) {
    String path = library.toString();
    return Files.exists(library) && path.indexOf(' ') < 0 && path.indexOf(':') < 0;
  }

  /**
   * Replaces this process by the same command with these libraries preloaded. The process id and
   * the standard streams stay, so call it before reading any input. Returns only by throwing.
   */
  static void restartWith(Libc libc, List<Path> libraries) throws IOException {
    StringBuilder list = new StringBuilder(current());
    for (Path library : libraries) {
      list.append(list.length() == 0 ? "" : ":").append(library);
    }
    libc.setVariable(VARIABLE, list.toString());
    String[] descriptors = new File("/proc/self/fd").list();
    for (String name : descriptors == null ? new String[0] : descriptors) {
      int descriptor = Integer.parseInt(name);
      if (descriptor > 2) {
        libc.function("fcntl").call(descriptor, F_SETFD, FD_CLOEXEC);
      }
    }
    Charset charset = Charset.forName(System.getProperty("native.encoding"));
    String command = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), charset);
    String[] words = command.substring(0, command.length() - 1).split("\0", -1);
    Path java = Path.of("/proc/self/exe").toRealPath();
    libc.check("execv", java.toString(), new StringArray(words, charset.name()));
  }

  static String current() {
    String list = System.getenv(VARIABLE);
    return list == null ? "" : list;
  }
}
