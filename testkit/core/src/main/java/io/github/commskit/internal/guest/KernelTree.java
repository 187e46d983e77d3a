package io.github.commskit.internal.guest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One kernel's image and the directory of its modules. */
record KernelTree(String release, Path image, Path moduleDirectory) implements KernelSource {
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** The kernels under a root whose image can be read, newest first. */
  static List<KernelTree> allIn(Path root) throws IOException {
    List<KernelTree> trees = new ArrayList<>();
    for (Path parent : List.of(root.resolve("lib/modules"), root.resolve("usr/lib/modules"))) {
      if (Files.isDirectory(parent) && Files.isReadable(parent)) {
        try (Stream<Path> directories = Files.list(parent)) {
          directories.flatMap(modules -> of(root, modules).stream()).forEach(trees::add);
        }
      }
    }
    trees.sort(Comparator.comparing(KernelTree::sortableRelease).reversed());
    return trees;
  }

  static Optional<KernelTree> firstUsable(List<KernelTree> trees) throws IOException {
    for (KernelTree tree : trees) {
      if (KernelModules.of(tree).missing().isEmpty()) {
        return Optional.of(tree);
      }
    }
    return Optional.empty();
  }

  @Override
  public void addTo(Fingerprint fingerprint) throws IOException {
    fingerprint.addContent(image);
    for (Path module : KernelModules.of(this).inLoadOrder()) {
      fingerprint.addContent(module);
    }
  }

  @Override
  public KernelTree open(Path scratch) {
    return this;
  }

  private static Optional<KernelTree> of(Path root, Path modules) {
    String release = modules.getFileName().toString();
    return Stream.of(root.resolve("boot/vmlinuz-" + release), modules.resolve("vmlinuz"))
        .filter(image -> Files.isRegularFile(image) && Files.isReadable(image))
        .findFirst()
        .map(image -> new KernelTree(release, image, modules));
  }

  private String sortableRelease() {
    return NUMBER.matcher(release).replaceAll(n -> "%12s".formatted(n.group()));
  }
}
