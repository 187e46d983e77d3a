package io.github.commskit.internal.guest;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.compress.archivers.cpio.CpioArchiveEntry;
import org.apache.commons.compress.archivers.cpio.CpioArchiveOutputStream;
import org.apache.commons.compress.archivers.cpio.CpioConstants;

/** A guest's own files: busybox, the modules and the init script. The rest is the host's. */
final class Initramfs {
  private Initramfs() {}

  /** Leaves the archive uncompressed, because unpacking is slow under emulation. */
  static void write(Path file, Path busybox, List<Path> modules) throws IOException {
    try (var cpio =
        new CpioArchiveOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      for (String directory : List.of("bin", "dev", "modules", "proc", "sys")) {
        add(cpio, directory, CpioConstants.C_ISDIR, new byte[0]);
      }
      add(cpio, "init", CpioConstants.C_ISREG, Scripts.init().getBytes(StandardCharsets.UTF_8));
      add(cpio, "bin/busybox", CpioConstants.C_ISREG, Files.readAllBytes(busybox));
      for (int i = 0; i < modules.size(); i++) {
        String name = modules.get(i).getFileName().toString().replaceFirst("\\.ko.*", ".ko");
        add(
            cpio,
            "modules/" + (100 + i) + "-" + name,
            CpioConstants.C_ISREG,
            KernelModules.read(modules.get(i)));
      }
    }
  }

  private static void add(CpioArchiveOutputStream cpio, String name, int type, byte[] content)
      throws IOException {
    CpioArchiveEntry entry = new CpioArchiveEntry(name, content.length);
    entry.setMode(type | 0755);
    cpio.putArchiveEntry(entry);
    cpio.write(content);
    cpio.closeArchiveEntry();
  }
}
