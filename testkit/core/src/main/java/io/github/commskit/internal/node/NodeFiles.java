package io.github.commskit.internal.node;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A node's files. */
public interface NodeFiles {
  Path SHARED_MEMORY = Path.of("/dev/shm");

  /**
   * Where things are on a node.
   *
   * @param scratch a directory in which ranks may write, and that outlives a reset
   * @param scratchIsShared whether all nodes of a job, and the kit, see the same scratch directory
   * @param ownTemporary whether {@code /tmp} and {@code /dev/shm} belong to this node alone
   * @param environment the variables that describe these files, such as an image's {@code PATH}
   */
  record Layout(
      Path scratch,
      boolean scratchIsShared,
      boolean ownTemporary,
      KitPrograms programs,
      Map<String, String> environment) {}

  Layout layout();

  /** Makes directories in which ranks may write. */
  void makeDirectories(List<Path> directories);

  /** Deletes what is in a directory, but for mounts and the scratch directory. */
  void clear(Path directory);

  /** The regular files below a directory, with their sizes. */
  Map<String, Long> list(Path directory);

  /** Puts this text into a file, and gives the text that it had. */
  String replace(Path file, String text);

  /** Copies the start of a file of the node to this machine. */
  void copy(Path file, long mostBytes, Path target);

  /** The files in {@code /dev/shm}; none where other programs have theirs there too. */
  default List<Path> sharedMemory() {
    return layout().ownTemporary()
        ? list(SHARED_MEMORY).keySet().stream().map(SHARED_MEMORY::resolve).toList()
        : List.of();
  }
}
