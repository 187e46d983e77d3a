package io.github.commskit.internal.guest;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Picks a guest's modules. Packages carry no modules.dep, so the modules themselves are asked. */
final class KernelModules {
  /** Looked up by name at run time, so no module declares them. Newer kernels have none. */
  private static final List<String> CHECKSUMS = List.of("crc32_generic", "crc32c_generic");

  private static final List<String> REQUIRED =
      List.of(
          "rdma_rxe",
          "ib_uverbs",
          "rdma_ucm",
          "virtio_pci",
          "virtio_console",
          "virtio_net",
          "9pnet_virtio",
          "9p");

  /** A guest cannot load modules later, so it gets all that faults are made of. */
  private static final List<String> OPTIONAL =
      List.of(
          "virtio_rng",
          "vmgenid",
          "ipv6",
          "nf_tables",
          "nft_counter",
          "nft_numgen",
          "sch_netem",
          "sch_tbf",
          "sch_prio",
          "cls_u32",
          "veth");

  private static final Pattern FILE_NAME = Pattern.compile("([^/]+)\\.ko(\\.xz|\\.zst|\\.gz)?$");
  private static final Pattern DEPENDS = Pattern.compile("\0depends=([^\0]*)");

  private final String release;
  private final Map<String, Path> files = new HashMap<>();
  private final Set<String> builtIn = new HashSet<>();

  private KernelModules(String release) {
    this.release = release;
  }

  static KernelModules of(KernelTree tree) throws IOException {
    KernelModules modules = new KernelModules(tree.release());
    // In name order updates/ comes after kernel/ and wins, as it does for modprobe.
    try (Stream<Path> all = Files.walk(tree.moduleDirectory().toRealPath())) {
      all.sorted()
          .forEach(
              file -> nameOf(file.toString()).ifPresent(name -> modules.files.put(name, file)));
    }
    Path list = tree.moduleDirectory().resolve("modules.builtin");
    if (Files.exists(list)) {
      Files.readAllLines(list).forEach(line -> nameOf(line).ifPresent(modules.builtIn::add));
    }
    return modules;
  }

  /** Every module that a guest gets if its kernel has it. */
  static List<String> wanted() {
    return Stream.of(CHECKSUMS, REQUIRED, OPTIONAL).flatMap(List::stream).toList();
  }

  static byte[] read(Path module) throws IOException {
    try (InputStream file = new BufferedInputStream(Files.newInputStream(module));
        InputStream in = Compression.undo(module.toString(), file)) {
      return in.readAllBytes();
    }
  }

  Optional<MissingPrerequisite> missing() {
    List<String> absent =
        REQUIRED.stream()
            .filter(name -> !files.containsKey(name) && !builtIn.contains(name))
            .toList();
    if (absent.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        MissingPrerequisite.ofKernel(
            "kernel %s lacks %s (cloud kernels have no Soft-RoCE; Ubuntu keeps it in linux-modules-extra)"
                .formatted(release, String.join(", ", absent))));
  }

  /** The modules' files, each after those that it depends on. */
  List<Path> inLoadOrder() throws IOException {
    Optional<MissingPrerequisite> prerequisite = missing();
    if (prerequisite.isPresent()) {
      throw new GuestUnavailableException(prerequisite.get());
    }
    List<Path> order = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (String name : wanted()) {
      visit(name, seen, order);
    }
    return order;
  }

  private void visit(String name, Set<String> seen, List<Path> order) throws IOException {
    Path file = files.get(name);
    if (file == null || !seen.add(name)) {
      return;
    }
    Matcher depends = DEPENDS.matcher(new String(read(file), StandardCharsets.ISO_8859_1));
    if (depends.find()) {
      for (String dependency : depends.group(1).split(",", -1)) {
        visit(dependency.replace('-', '_'), seen, order);
      }
    }
    order.add(file);
  }

  private static Optional<String> nameOf(String path) {
    Matcher name = FILE_NAME.matcher(path.substring(path.lastIndexOf('/') + 1));
    return name.matches() ? Optional.of(name.group(1).replace('-', '_')) : Optional.empty();
  }
}
