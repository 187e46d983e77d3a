package io.github.commskit.internal.guest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A kernel, an initramfs and a snapshot of the two just booted, in one directory of the cache. */
public final class PreparedGuest {
  private static final String FACTS = "facts";

  private final Path directory;
  private final Tools tools;
  private final String kernelRelease;
  private final Accelerator accelerator;

  PreparedGuest(Path directory, Tools tools, String kernelRelease, Accelerator accelerator) {
    this.directory = directory;
    this.tools = tools;
    this.kernelRelease = kernelRelease;
    this.accelerator = accelerator;
  }

  static PreparedGuest load(Path directory, Tools tools) throws IOException {
    List<String> facts = Files.readAllLines(directory.resolve(FACTS));
    return new PreparedGuest(directory, tools, facts.get(0), Accelerator.valueOf(facts.get(1)));
  }

  void save() throws IOException {
    Files.write(directory.resolve(FACTS), List.of(kernelRelease, accelerator.name()));
  }

  public Path directory() {
    return directory;
  }

  /** True without KVM; everything in the guest is then many times slower. */
  public boolean emulated() {
    return accelerator == Accelerator.EMULATION;
  }

  Tools tools() {
    return tools;
  }

  Accelerator accelerator() {
    return accelerator;
  }

  Path kernel() {
    return directory.resolve("vmlinuz");
  }

  Path initramfs() {
    return directory.resolve("initramfs");
  }

  Path snapshot() {
    return directory.resolve("snapshot");
  }

  @Override
  public String toString() {
    return "Linux " + kernelRelease + (emulated() ? ", emulated" : " under KVM");
  }
}
