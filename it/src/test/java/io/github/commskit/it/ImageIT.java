package io.github.commskit.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Ranks in the user's own image, which here has one static program: no shell, Java or libc. */
class ImageIT {
  @Test
  void ranksRunInAnImageWithNothingElseInIt() throws IOException {
    Tier.require(Tier.CONTAINERS, Tier.COMPILER);
    Path context = Places.fresh("image");
    Shell.run(
        "make",
        "-C",
        Places.MODULE.resolve("ranks/c").toString(),
        "OUT=" + context,
        "CFLAGS=-static");
    Files.writeString(
        context.resolve("Dockerfile"),
        "FROM scratch\n"
            + "COPY rank /stack/bin/rank\n"
            + "ENV PATH=/stack/bin\n"
            + "ENTRYPOINT [\"/missing\"]\n");
    String image = "comms-it-" + UUID.randomUUID();
    Shell.run("docker", "build", "-q", "-t", image, context.toString());
    try {
      Build.withNoPom()
          .with("image", image)
          .with("command", "rank")
          .with("scenarios", "rendezvous.basic,cleanup.root.junk,loss.partitioned")
          .verify()
          .assertSucceeded()
          .assertVerdict("*", "passed");
      Build.withNoPom()
          .with("image", image)
          .with("mounts", context)
          .with("command", context.resolve("rank"))
          .with("scenarios", "rendezvous.basic")
          .verify()
          .assertSucceeded();
    } finally {
      Shell.run("docker", "rmi", image);
    }
  }

  @Test
  void anImageThatIsNotThereIsNotPulled() {
    Build.withNoPom()
        .inContainers()
        .with("image", "comms-it-absent")
        .verify()
        .assertFailed("has no image comms-it-absent", "pulls nothing");
  }
}
