package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Debian's Gloo, through the C header. */
class GlooIT {
  static Build gloo() {
    Tier.require(Tier.GLOO);
    Build build = Build.of("gloo").inContainers();
    Path directory = build.directory();
    Shell.run(
        "make", "-C", directory.toString(), "INCLUDE=" + directory.relativize(Fixtures.INCLUDE));
    return build;
  }

  @Test
  @Tag("sweep")
  void aSilentStrayFailsTwoRanksWhicheverHasTheLowerAddress() {
    for (int seed = 1; seed <= 6; seed++) {
      gloo()
          .with("ranks", 2)
          .with("timeout", 3)
          .with("seed", seed)
          .with("scenarios", "stray.joining.silent")
          .verify()
          .assertVerdict("stray.joining.silent", "failed", "held back");
    }
  }

  @Test
  void passesThePlainScenariosAndFailsOnStraysAndEmptySlices() throws IOException {
    Build build = gloo();
    assertThat(Files.readAllLines(build.directory().resolve("rank.cc"))).hasSizeLessThan(100);
    Outcome outcome =
        build
            .with("timeout", 3)
            .with(
                "scenarios",
                "protocol.*,rendezvous.basic,allgather.ordered,allgather.empty,barrier.holds,stray.joining.close,stray.joining.junk,stray.joining.silent,loss.killed,policy.no-route")
            .verify()
            .assertFailed("5 scenarios failed")
            .assertVerdict("rendezvous.basic", "passed")
            .assertVerdict("protocol.idle-abort", "unsupported", "`abort`")
            .assertVerdict("allgather.ordered", "passed")
            .assertVerdict("barrier.holds", "passed")
            .assertVerdict("allgather.empty", "failed", "crashed with SIGFPE")
            .assertVerdict("loss.killed", "unsupported", "neither `deadline` nor `abort`")
            .assertVerdict("policy.no-route", "failed", "No route to host")
            .assertVerdict("stray.joining.*", "failed", "after a stray", "held back");
    assertThat(outcome.verdicts().values()).filteredOn("passed"::equals).hasSize(9);
  }
}
