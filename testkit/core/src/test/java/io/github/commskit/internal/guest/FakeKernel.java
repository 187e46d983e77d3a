package io.github.commskit.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.compress.archivers.ar.ArArchiveEntry;
import org.apache.commons.compress.archivers.ar.ArArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** A kernel's files with their real names and dependencies, and nothing in them that runs. */
final class FakeKernel {
  private final Map<String, byte[]> files = new TreeMap<>();
  private final String modules;
  private final String suffix;

  /** The suffix names the modules' compression: "", ".xz" or ".zst". */
  FakeKernel(String release, String suffix) throws IOException {
    this.modules = "lib/modules/" + release + "/";
    this.suffix = suffix;
    file("boot/vmlinuz-" + release, "image " + release);
    file(modules + "modules.builtin", "kernel/virtio_pci.ko\nkernel/virtio_console.ko\n");
    module("rdma_rxe", "ib_uverbs,udp_tunnel").module("ib_uverbs", "ib_core");
    module("rdma_ucm", "ib_uverbs").module("ib_core", "").module("udp_tunnel", "");
    module("virtio_net", "").module("9p", "9pnet").module("9pnet_virtio", "9pnet");
    module("9pnet", "").module("crc32_generic", "").module("virtio-rng", "").module("snd", "");
  }

  FakeKernel file(String name, String content) {
    files.put(name, content.getBytes(UTF_8));
    return this;
  }

  FakeKernel module(String name, String depends) throws IOException {
    byte[] content = ("ELF\0depends=" + depends + "\0name=" + name + "\0").getBytes(UTF_8);
    files.put(modules + "kernel/" + name + ".ko" + suffix, compressed(suffix, content));
    return this;
  }

  FakeKernel without(String module) {
    files.keySet().removeIf(name -> name.contains(module));
    return this;
  }

  Path asTree(Path root) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Files.createDirectories(root.resolve(file.getKey()).getParent());
      Files.write(root.resolve(file.getKey()), file.getValue());
    }
    return root;
  }

  Path asPackage(Path deb, String compression, Predicate<String> included) throws IOException {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(data)) {
      for (String name : files.keySet().stream().filter(included).toList()) {
        TarArchiveEntry entry = new TarArchiveEntry("./" + name);
        entry.setSize(files.get(name).length);
        tar.putArchiveEntry(entry);
        tar.write(files.get(name));
        tar.closeArchiveEntry();
      }
    }
    Files.createDirectories(deb.getParent());
    try (var ar = new ArArchiveOutputStream(Files.newOutputStream(deb))) {
      member(ar, "debian-binary", "2.0\n".getBytes(UTF_8));
      member(ar, "data.tar" + compression, compressed(compression, data.toByteArray()));
    }
    return deb;
  }

  private static void member(ArArchiveOutputStream ar, String name, byte[] content)
      throws IOException {
    ar.putArchiveEntry(new ArArchiveEntry(name, content.length, 0, 0, 0644, 0));
    ar.write(content);
    ar.closeArchiveEntry();
  }

  private static byte[] compressed(String suffix, byte[] content) throws IOException {
    if (suffix.isEmpty()) {
      return content;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    String format = suffix.equals(".xz") ? "xz" : "zstd";
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(format, bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }
}
