package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** The README's first line, in a clone of what is committed and with an empty local repository. */
class FirstRunIT {
  private static final Path ROOT = Places.MODULE.getParent();

  @Test
  void installsTheKitAndToursItWithoutAnEngineAndWithOne() throws IOException {
    Assumptions.assumeTrue(Files.exists(ROOT.resolve(".git")), "needs a git checkout");
    Build build =
        Build.withNoPom()
            .using(new Repository(Places.fresh("repository"), Repository.CURRENT.version()))
            .variable("XDG_CACHE_HOME", Places.fresh("cache").toString());
    Shell.run("git", "clone", "-q", ROOT.toString(), build.directory().toString());
    List<String> commands =
        Pattern.compile("(?s)```sh\n(.*?)\n```")
            .matcher(Files.readString(build.directory().resolve("README.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    String line = commands.get(0);
    assertThat(line).hasLineCount(1);
    assertThat(commands.get(1)).isEqualTo("mvn verify");

    assertToured(
        build.paste("export DOCKER_HOST=unix:///nonexistent/engine.sock; " + line), "process");

    // The installing does not depend on an engine.
    Tier.require(Tier.CONTAINERS);
    assertToured(build.paste(line.substring(line.indexOf("&&") + 2)), "container");
  }

  private static void assertToured(Outcome whole, String runtime) {
    Outcome tour =
        new Outcome(
            whole.status(),
            whole.log(),
            whole.directory().resolve("it/projects/tour"),
            whole.took());
    tour.assertSucceeded().assertVerdict("*", "passed");
    assertThat(tour.scenarios())
        .map(scenario -> scenario.id().replaceFirst("\\.[^.]*$", ""))
        .containsExactlyInAnyOrder(
            "rendezvous", "allgather", "barrier", "cleanup.accept-failure", "cookie");
    assertThat(tour.log()).contains("Runtime: " + runtime);
  }
}
