package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The release's goals, parameters, action inputs and scenario ids are all still there. */
class ReleasedNamesIT {
  private static final Pattern LISTED_ID =
      Pattern.compile("(?m)^(?:\\[INFO] )?([a-z]+\\.[\\w.@-]+)(?: \\(slow\\))?: ");

  @Test
  void goalsAndParametersAreKept() throws Exception {
    Options released = Options.ofPlugin(Release.repository().pluginDescriptor());

    assertThat(released.breaksIn(Options.ofPlugin(Repository.CURRENT.pluginDescriptor())))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "<goal>doctor<|<goal>check<|lost: goal doctor",
        "(?s)<parameter>\\s*<name>shard<.*?</parameter>|''|lost: verify shard",
        "comms.seed|comms.random|lost: verify seed property ${comms.seed}",
        "(<name>mounts</name>\\s*<type>)[^<]*|$1int|lost: verify mounts type java.util.List",
        "(<skip [^>]*)false|$1true|lost: verify skip default false",
        "(?s)(<name>image<.*?<required>)false|$1true|now required: verify image"
      })
  void aChangedGoalOrParameterIsABreak(String pattern, String replacement, String expected)
      throws Exception {
    String released = Release.repository().pluginDescriptor();
    Options changed = Options.ofPlugin(released.replaceAll(pattern, replacement));

    assertThat(Options.ofPlugin(released).breaksIn(changed)).contains(expected);
  }

  @Test
  void theActionsInputsAreKept() throws IOException {
    Options current = Options.ofAction(action(Places.MODULE.getParent()));

    assertThat(Options.ofAction(action(Release.sources())).breaksIn(current)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'  shard:', '  part:', lost: input shard",
    "default: guest, default: auto, lost: input rdma default guest",
    "default: 1/1, required: true, now required: input shard"
  })
  void aChangedInputIsABreak(String from, String to, String expected) throws IOException {
    String released = action(Release.sources());
    Options changed = Options.ofAction(released.replace(from, to));

    assertThat(Options.ofAction(released).breaksIn(changed)).contains(expected);
  }

  @Test
  void scenarioIdsAreKept() {
    List<String> released = ids(Release.repository());

    assertThat(released).contains("rendezvous.basic", "scale.rendezvous", "cleanup.cycles@socket");
    assertThat(released).hasSizeGreaterThan(200);
    assertThat(ids(Repository.CURRENT)).containsAll(released);
  }

  private static List<String> ids(Repository repository) {
    Outcome listing =
        Build.withNoPom()
            .using(repository)
            .asProcesses()
            .with("scenarios", "*")
            .run("io.github.commskit:comms-maven-plugin:" + repository.version() + ":list")
            .assertSucceeded();
    return LISTED_ID.matcher(listing.log()).results().map(line -> line.group(1)).toList();
  }

  private static String action(Path root) throws IOException {
    return Files.readString(root.resolve("action.yml"));
  }
}
