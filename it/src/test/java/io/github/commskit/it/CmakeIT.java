package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** A C project with no checkout of the kit gets the header, and runs the kit from ctest. */
class CmakeIT {
  @Test
  void theManualsCommandGetsTheHeaderAndCtestRunsTheScenarios() throws IOException {
    Tier.require(Tier.COMPILER, Tier.CMAKE, Tier.CONTAINERS);
    Build build = Build.of("cmake");
    Files.copy(Fixtures.SOURCES.resolve("one-rank/rank.c"), build.directory().resolve("rank.c"));
    build.paste(Manual.lineWith("wrapping-a-stack.md", ":jar:headers")).assertSucceeded();
    build
        .paste(
            "cmake -B build '-DCOMMS_OPTIONS=-Dcomms.ranks=1;-Dcomms.scenarios=rendezvous.basic'"
                + " && cmake --build build && ctest --test-dir build --output-on-failure")
        .assertSucceeded();

    assertThat(build.directory().resolve("include/comms_rank.h"))
        .hasSameTextualContentAs(Fixtures.INCLUDE.resolve("comms_rank.h"));
    assertThat(build.directory().resolve("build/comms-reports/comms-report.json"))
        .content()
        .contains("rendezvous.basic", "\"passed\"");
  }
}
