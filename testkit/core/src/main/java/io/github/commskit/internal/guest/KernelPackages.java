package io.github.commskit.internal.guest;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ar.ArArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Debian packages that hold a kernel between them: one on Debian, up to three on Ubuntu. */
record KernelPackages(Path origin, List<Path> files) implements KernelSource {
  private static final Pattern KERNEL_FILE =
      Pattern.compile("boot/vmlinuz-[^/]+|(usr/)?lib/modules/.+");

  static Optional<KernelPackages> in(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      List<Path> files = entries.filter(file -> file.toString().endsWith(".deb")).sorted().toList();
      return files.isEmpty() ? Optional.empty() : Optional.of(new KernelPackages(directory, files));
    }
  }

  @Override
  public void addTo(Fingerprint fingerprint) throws IOException {
    for (Path file : files) {
      fingerprint.addContent(file);
    }
  }

  @Override
  public KernelTree open(Path scratch) throws IOException {
    for (Path file : files) {
      try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16)) {
        unpack(new ArArchiveInputStream(in), scratch);
      } catch (IOException e) {
        throw new GuestUnavailableException(
            MissingPrerequisite.ofKernel(
                file + " cannot be unpacked as a Debian package (" + e.getMessage() + ")"));
      }
    }
    List<KernelTree> trees = KernelTree.allIn(scratch);
    if (trees.isEmpty()) {
      throw new GuestUnavailableException(
          MissingPrerequisite.ofKernel(
              origin
                  + " holds no kernel image together with its modules (on Ubuntu these are"
                  + " linux-image, linux-modules and linux-modules-extra, in one directory)"));
    }
    return KernelTree.firstUsable(trees).orElse(trees.get(0));
  }

  private static void unpack(ArArchiveInputStream deb, Path root) throws IOException {
    for (ArchiveEntry member = deb.getNextEntry(); member != null; member = deb.getNextEntry()) {
      if (member.getName().startsWith("data.tar")) {
        try (var tar = new TarArchiveInputStream(Compression.undo(member.getName(), deb))) {
          extract(tar, root);
        }
        return;
      }
    }
    throw new IOException("it has no data.tar");
  }

  private static void extract(TarArchiveInputStream tar, Path root) throws IOException {
    for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
      // Normalized first, a name with ".." in it cannot match and so cannot leave the root.
      String name = Path.of(entry.getName()).normalize().toString();
      boolean regular = entry.isFile() && !entry.isSymbolicLink() && !entry.isLink();
      if (regular && KERNEL_FILE.matcher(name).matches()) {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.copy(tar, file, StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }
}
