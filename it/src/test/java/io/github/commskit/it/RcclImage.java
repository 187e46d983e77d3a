package io.github.commskit.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** An image of Debian's packages with RCCL 7.2.4 in it, as a ROCm user has one. */
final class RcclImage {
  static final String LIBRARY = "/usr/lib/x86_64-linux-gnu/librccl.so.1";

  private RcclImage() {}

  /** The library of 7.2.4 is the image's, and any other is brought in from this machine. */
  static Build stack(String version) {
    return around(Build.withNoPom())
        .with("stack", "rccl")
        .with("library", version.equals("7.2.4") ? LIBRARY : Tier.rccl(version) + LIBRARY);
  }

  static Build around(Build build) {
    return build.inContainers().with("image", name());
  }

  /** It stays for later runs, since it is large. */
  static synchronized String name() {
    Path system = Tier.rccl("system");
    try {
      String name = "comms-it-rccl:" + Files.getLastModifiedTime(system).toMillis();
      if (!Shell.succeeds("docker", "image", "inspect", name)) {
        String script =
            """
            ln -s usr/bin usr/lib usr/lib64 . && mkdir -m 1777 tmp &&
            tar c bin lib lib64 tmp -C "$1" etc usr -C "$2" "$3" "$3.0" | docker import - "$4"
            """;
        Shell.run(
            "env",
            "-C",
            Places.fresh("image").toString(),
            "sh",
            "-c",
            script,
            "sh",
            system.toString(),
            Tier.rccl("7.2.4").toString(),
            LIBRARY.substring(1),
            name);
      }
      return name;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
