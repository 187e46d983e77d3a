package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** The two-node cluster of .ci/cluster. */
final class Cluster {
  private static final String SCRIPT = Places.MODULE.resolveSibling(".ci/cluster").toString();

  private Cluster() {}

  static String run(String... arguments) {
    return Shell.run(Stream.concat(Stream.of(SCRIPT), Stream.of(arguments)).toArray(String[]::new));
  }

  /** A build by a user who has the manual's Role and no more, in the namespace `restricted`. */
  static Build build(String podSpec) throws IOException {
    Build build = Build.withNoPom();
    // The nodes have their images, and must not look for others.
    Files.writeString(
        build.directory().resolve("pod.yaml"),
        "kind: Pod\nspec:\n  containers: [{imagePullPolicy: Never}]\n  " + podSpec + "\n");
    return build
        .variable("KUBECONFIG", "/run/comms-cluster/builder")
        .with("runtime", "kubernetes")
        .with("image", "localhost/busybox:1")
        .with("podTemplate", "pod.yaml");
  }

  /** Likewise, of the C rank program. */
  static Build cRank(String arguments) throws IOException {
    return build("").with("command", Fixtures.command(Fixtures.cRank(), arguments));
  }

  /** The names of all pods and Jobs. */
  static List<String> objects() {
    return run("kubectl", "get", "pods,jobs", "--all-namespaces", "-o", "name").lines().toList();
  }

  static void awaitEmpty() {
    Awaitility.await("the removal of all pods")
        .pollInterval(Duration.ofSeconds(1))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(objects()).isEmpty());
  }

  static String podOn(String node) {
    return run(
        "kubectl",
        "get",
        "pods",
        "--field-selector",
        "spec.nodeName=" + node,
        "-o",
        "jsonpath={.items[0].metadata.name}");
  }

  /**
   * Makes an image of busybox, these files and directories, and the libraries that the files link.
   */
  static void importImage(String name, Path... contents) {
    Path root = Places.fresh("image");
    String copy =
        """
        cd "$0" && mkdir bin && cp "$(command -v busybox)" bin && for tool in $(busybox --list); do ln -s busybox "bin/$tool"; done
        { printf '%s\\n' "$@"; ldd "$@" | grep -o '/[^ ]* (' | cut -d' ' -f1; } | sort -u | xargs cp -rL --parents -t .
        """;
    Shell.run(
        Stream.concat(
                Stream.of("sh", "-c", copy, root.toString()),
                Stream.of(contents).map(Path::toString))
            .toArray(String[]::new));
    run("import", name, root.toString());
    Shell.run("rm", "-r", root.toString());
  }
}
