package io.github.commskit.plugin;

import io.github.commskit.plugin.internal.Fork;
import io.github.commskit.plugin.internal.ReplayCommand;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.jspecify.annotations.Nullable;

/** Like {@code verify}, without running {@code test-compile} first. This one suits an execution. */
@Mojo(
    name = "verify-no-fork",
    defaultPhase = LifecyclePhase.VERIFY,
    requiresDependencyResolution = ResolutionScope.TEST,
    threadSafe = true)
public class VerifyNoForkMojo extends ScenarioMojo {
  /**
   * Id globs that are expected to fail. An entry is {@code GLOB}, {@code GLOB=KIND} or {@code
   * GLOB=FINDING}, or has an {@code id} and any of {@code reason}, {@code kind} and {@code
   * finding}.
   */
  @Parameter(property = "comms.knownFailures")
  private List<KnownFailure> knownFailures = List.of();

  /**
   * An earlier {@code comms-report.json}, or a directory of them. Only what is new, changed or no
   * longer checked against it fails the build.
   */
  @Parameter(property = "comms.baseline")
  private @Nullable String baseline;

  /** How many scenarios run at once: a number, or {@code auto}, which fits the machine. */
  @Parameter(property = "comms.parallel", defaultValue = "auto")
  private @Nullable String parallel;

  /** Keeps the ranks of a failed scenario alive, and prints how to attach gdb to them. */
  @Parameter(property = "comms.hold", defaultValue = "false")
  private @Nullable String hold;

  /**
   * Whether the build also fails on a skipped scenario, on a glob that matches nothing, if no fault
   * took effect, and if no stack is named.
   */
  @Parameter(property = "comms.strict", defaultValue = "false")
  private @Nullable String strict;

  /** Seeds every random choice. By default a new one, which is printed. */
  @Parameter(property = "comms.seed")
  private @Nullable String seed;

  /** Skips the goal. */
  @Parameter(property = "comms.skip", defaultValue = "false")
  private boolean skip;

  /** Skips the goal, as it does Failsafe. */
  @Parameter(property = "skipITs", defaultValue = "false")
  private boolean skipITs;

  @Parameter(defaultValue = "${maven.test.skip}", readonly = true)
  private boolean skipAllTests;

  /** Tolerates the verdict {@code failed}, and never {@code error}. */
  @Parameter(property = "maven.test.failure.ignore", defaultValue = "false")
  private boolean testFailureIgnore;

  @Override
  void runHere() throws MojoExecutionException, MojoFailureException {
    if (Boolean.parseBoolean(typedProperties().getOrDefault(PREFIX + "skip", String.valueOf(skip)))
        || skipITs
        || skipAllTests) {
      getLog().info("Scenarios are skipped.");
      return;
    }

    if (isTyped()) {
      checkUnusedExecutions();
    } else if (!reactor().hasExecution(execution.getExecutionId())) {
      // Maven would run the goal with none of the configuration that was meant.
      throw new MojoExecutionException(
          "no POM of this build gives the plugin an execution " + execution.getExecutionId());
    }
    Fork.End end = fork(goal());
    if (end.outcome() == Fork.Outcome.FAILED && testFailureIgnore) {
      getLog().error(end.message());
    } else if (end.outcome() != Fork.Outcome.PASSED) {
      throw new MojoFailureException(end.message());
    }
  }

  @Override
  void configure(Map<String, String> properties) throws MojoExecutionException {
    super.configure(properties);
    // A comment ends with its element. Maven has cut a plain text at its commas, also in a comment.
    String separator =
        execution.getConfiguration().getChild("knownFailures").getChildCount() > 0 ? "\n" : ",";
    List<KnownFailure> listed = knownFailures.stream().filter(Objects::nonNull).toList();
    put(
        properties,
        "knownFailures",
        listed.stream().map(KnownFailure::id).collect(Collectors.joining(separator)));
    listed.forEach(known -> put(properties, "knownFailureReason." + known.id(), known.reason()));
    put(properties, "strict", strict);
    put(properties, "seed", seed);
    put(properties, "baseline", baseline);
    put(properties, "parallel", parallel);
    put(properties, "hold", hold);
    List<String> replay = new ReplayCommand(session, project, execution, reactor()).words();
    for (int index = 0; index < replay.size(); index++) {
      put(properties, String.format(Locale.ROOT, "replay.%04d", index), replay.get(index));
    }
    // The command line's list replaces the POM's, so an entry added to the POM would not count.
    boolean inPom =
        reactor().declaredIn(project) && !typedProperties().containsKey(PREFIX + "knownFailures");
    put(properties, "knownFailuresInPom", String.valueOf(inPom));
    if (!isTyped() && reactor().verifications(project).size() > 1) {
      put(properties, "execution", execution.getExecutionId());
    }
  }

  /** What the fork does. */
  String goal() {
    return "verify";
  }

  private boolean isTyped() {
    return execution.getExecutionId().equals("default-cli");
  }

  /** Warns of a configuration that does not apply, and refuses if that one names the stack. */
  private void checkUnusedExecutions() throws MojoExecutionException {
    Object shared =
        Optional.ofNullable(project.getPlugin(plugin.getPluginLookupKey()))
            .map(Plugin::getConfiguration)
            .orElse(null);
    for (PluginExecution bound : reactor().verifications(project)) {
      if (bound.getConfiguration() != null
          && !bound.getConfiguration().equals(shared)
          && !bound.getId().equals("default-cli")) {
        String advice =
            "The configuration of the execution "
                + bound.getId()
                + " does not apply here; for that, run: mvn "
                + reactor().pluginName()
                + ":"
                + goal()
                + "@"
                + bound.getId();
        Xpp3Dom unused = (Xpp3Dom) bound.getConfiguration();
        // The reference stack would be tested in place of the user's, and pass.
        if (!namesAStack()
            && Stream.of("command", "program", "launcher", "stack", "library")
                .anyMatch(name -> unused.getChild(name) != null)) {
          throw new MojoExecutionException(advice);
        }
        getLog().warn(advice);
      }
    }
  }
}
