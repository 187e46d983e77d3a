package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Namespaces;
import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files of a rank's host. No link is followed, since it would lead into the agent's own. */
final class HostFiles {
  private HostFiles() {}

  static boolean makeDirectories(Command.MakeDirectories command) throws IOException {
    return Namespaces.container(
        command.anchor(),
        command.owner(),
        () -> {
          for (String path : command.paths()) {
            Files.createDirectories(Path.of(path));
          }
          return true;
        });
  }

  static boolean clear(Command.ClearDirectory command) throws IOException {
    Path directory = inside(command.anchor(), command.path());
    List<Path> entries = entries(directory);
    if (!entries.isEmpty()) {
      Set<Path> kept = new HashSet<>();
      Stream.concat(command.keep().stream(), ProcFiles.mountPoints(command.anchor()).stream())
          .forEach(path -> kept.add(inside(command.anchor(), path)));
      if (!Files.isWritable(directory)) {
        return false;
      }
      for (Path entry : entries) {
        delete(entry, kept);
      }
    }
    return true;
  }

  private static void delete(Path path, Set<Path> kept) throws IOException {
    if (kept.contains(path)) {
      return;
    }
    // The directories above a mount are the engine's, and an agent that is not root cannot open
    // them.
    boolean leadsToKept = kept.stream().anyMatch(other -> other.startsWith(path));
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : entries(leadsToKept ? path : opened(path))) {
        delete(entry, kept);
      }
    }
    if (!leadsToKept) {
      Files.deleteIfExists(path);
    }
  }

  /** A rank may have taken away its own right to read or change a directory. */
  private static Path opened(Path directory) throws IOException {
    if (!Files.isReadable(directory)
        || !Files.isWritable(directory)
        || !Files.isExecutable(directory)) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    }
    return directory;
  }

  static Command.FileList list(Command.ListFiles command) throws IOException {
    Path top = inside(command.anchor(), command.path());
    Map<String, Long> sizes = new TreeMap<>();
    for (Deque<Path> open = new ArrayDeque<>(entries(top)); !open.isEmpty(); ) {
      Path path = open.pop();
      try {
        BasicFileAttributes file =
            Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (file.isDirectory()) {
          open.addAll(entries(path));
        } else if (file.isRegularFile()) {
          sizes.put(top.relativize(path).toString(), file.size());
        }
      } catch (NoSuchFileException | AccessDeniedException goneOrClosed) {
        // The rank is still at work, or keeps it to itself.
      }
    }
    return new Command.FileList(sizes);
  }

  static String read(Command.ReadFile command) throws IOException {
    try (RandomAccessFile file =
        new RandomAccessFile(inside(command.anchor(), command.path()).toFile(), "r")) {
      byte[] piece =
          new byte
              [(int) Math.max(0, Math.min(command.mostBytes(), file.length() - command.offset()))];
      file.seek(command.offset());
      file.readFully(piece);
      return Base64.getEncoder().encodeToString(piece);
    }
  }

  /** In place, since an engine mounts such files as {@code /etc/hosts} one by one. */
  static String replace(Command.ReplaceFile command) throws IOException {
    Path file = inside(command.anchor(), command.path());
    String before = Files.exists(file) ? Files.readString(file) : "";
    Files.writeString(
        file,
        command.text(),
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        LinkOption.NOFOLLOW_LINKS);
    return before;
  }

  private static List<Path> entries(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    }
  }

  private static Path inside(int anchor, String path) {
    return anchor == 0 ? Path.of(path) : Path.of("/proc/" + anchor + "/root", path);
  }
}
