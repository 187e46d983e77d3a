package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The sysctls of a network. */
public final class Sysctls {
  private static final Path ALL = Path.of("/proc/sys");
  private static final int CLONE_NEWNS = 0x20000;
  private static final int MNT_DETACH = 2;
  private static final int O_WRONLY = 1;

  /** ENOENT, EINVAL and ERANGE: the answers to a wrong value. */
  private static final Set<Integer> WRONG_VALUE = Set.of(2, 22, 34);

  private Sysctls() {}

  public static Command.SysctlChange set(int anchor, String name, String value) throws IOException {
    if (!name.startsWith("net.") || name.contains("/")) {
      throw new IOException(
          "only net.* sysctls belong to a container, and " + name + " is not one");
    }
    return Namespaces.network(
        anchor,
        () -> {
          // An engine covers /proc/sys with a read-only mount; take that off for this thread alone.
          Libc.unshare(CLONE_NEWNS);
          Libc.umount2(ALL.toString(), MNT_DETACH);
          Path file = ALL.resolve(name.replace('.', '/'));
          if (!Files.isRegularFile(file)) {
            return new Command.SysctlChange(null, "", names());
          }
          String before = read(file);
          write(file, value);
          return new Command.SysctlChange(before, read(file), List.of());
        });
  }

  private static List<String> names() throws IOException {
    try (Stream<Path> files = Files.walk(ALL.resolve("net"))) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> ALL.relativize(file).toString().replace('/', '.'))
          .toList();
    }
  }

  /** Some sysctls answer only a first read that is large enough. */
  private static String read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] text = new byte[4096];
      return new String(text, 0, Math.max(0, in.read(text)), StandardCharsets.UTF_8)
          .strip()
          .replaceAll("\\s+", " ");
    }
  }

  /** The line's end lets an empty value be written too. */
  private static void write(Path file, String value) {
    byte[] line = (value + "\n").getBytes(StandardCharsets.UTF_8);
    int descriptor = Libc.open(file.toString(), O_WRONLY | Libc.O_CLOEXEC);
    try {
      Libc.write(descriptor, line, line.length);
    } catch (LastErrorException e) {
      if (!WRONG_VALUE.contains(e.getErrorCode())) {
        throw e;
      }
    } finally {
      Libc.close(descriptor);
    }
  }
}
