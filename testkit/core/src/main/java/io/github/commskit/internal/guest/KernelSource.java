package io.github.commskit.internal.guest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Where a guest's kernel comes from. */
sealed interface KernelSource permits KernelPackages, KernelTree {
  /** A Debian package, a directory of them, or an unpacked tree. */
  static KernelSource named(Path path) throws IOException {
    if (!Files.isReadable(path)) {
      throw new GuestUnavailableException(
          MissingPrerequisite.ofKernel(
              "comms.kernel names " + path + ", which does not exist or cannot be read"));
    }
    if (!Files.isDirectory(path)) {
      return new KernelPackages(path, List.of(path));
    }
    List<KernelTree> trees = KernelTree.allIn(path);
    if (!trees.isEmpty()) {
      return KernelTree.firstUsable(trees).orElse(trees.get(0));
    }
    Optional<KernelPackages> packages = KernelPackages.in(path);
    if (packages.isEmpty()) {
      throw new GuestUnavailableException(
          MissingPrerequisite.ofKernel(
              "comms.kernel names "
                  + path
                  + ", which holds no kernel: neither .deb files nor a readable"
                  + " boot/vmlinuz-RELEASE with lib/modules/RELEASE"));
    }
    return packages.get();
  }

  /** Adds all that decides which kernel and modules a guest gets. */
  void addTo(Fingerprint fingerprint) throws IOException;

  /** The kernel's files, which may be unpacked into the scratch directory. */
  KernelTree open(Path scratch) throws IOException;
}
