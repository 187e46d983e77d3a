package io.github.commskit.plugin;

import io.github.commskit.plugin.internal.Fork;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.jspecify.annotations.Nullable;

/** Like {@code verify}, without running {@code test-compile} first. This one suits an execution. */
@Mojo(
    name = "verify-no-fork",
    defaultPhase = LifecyclePhase.VERIFY,
    requiresDependencyResolution = ResolutionScope.TEST,
    requiresProject = false,
    threadSafe = true)
public class VerifyNoForkMojo extends ScenarioMojo {
  private static final Set<String> SET_BY_REPLAY =
      Set.of("comms.scenarios", "comms.seed", "comms.shard");

  /**
   * Id globs that are expected to fail. An entry is a glob, or has an {@code id} and a {@code
   * reason}.
   */
  @Parameter(property = "comms.knownFailures")
  private List<KnownFailure> knownFailures = List.of();

  /** Whether a skipped scenario fails the build. By default false. */
  @Parameter(property = "comms.strict")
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

  @SuppressWarnings("NullAway.Init")
  @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
  private MojoExecution execution;

  @Override
  public void execute() throws MojoExecutionException, MojoFailureException {
    if (skip || skipITs || skipAllTests) {
      getLog().info("Scenarios are skipped.");
      return;
    }
    Fork.End end = fork("verify");
    if (end.outcome() == Fork.Outcome.FAILED && testFailureIgnore) {
      getLog().error(end.message());
    } else if (end.outcome() != Fork.Outcome.PASSED) {
      throw new MojoFailureException(end.message());
    }
  }

  @Override
  void configure(Map<String, String> properties) throws MojoExecutionException {
    super.configure(properties);
    List<KnownFailure> listed = knownFailures.stream().filter(Objects::nonNull).toList();
    put(
        properties,
        "knownFailures",
        listed.stream().map(KnownFailure::id).collect(Collectors.joining(",")));
    listed.forEach(known -> put(properties, "knownFailureReason." + known.id(), known.reason()));
    put(properties, "strict", strict);
    put(properties, "seed", seed);
    put(properties, "replay", replay());
  }

  /** The command that repeats this run, but for the selection and the seed. */
  private String replay() {
    List<String> words = new ArrayList<>(List.of("mvn"));
    boolean declared = hasPom() && (project.getPlugin(plugin.getPluginLookupKey()) != null);
    String goal =
        (declared
                ? plugin.getGoalPrefix()
                : plugin.getPluginLookupKey() + ":" + plugin.getVersion())
            + ":verify";
    if (hasPom()
        && !project.getFile().equals(new File(System.getProperty("user.dir"), "pom.xml"))) {
      words.addAll(List.of("-f", project.getFile().toString()));
    }
    if (!session.getRequest().getActiveProfiles().isEmpty()) {
      words.add("-P" + String.join(",", session.getRequest().getActiveProfiles()));
    }
    words.add(
        execution.getExecutionId().equals("default-cli")
            ? goal
            : goal + "@" + execution.getExecutionId());
    typedProperties()
        .forEach(
            (name, value) -> {
              if (!SET_BY_REPLAY.contains(name)) {
                words.add("-D" + name + "=" + value);
              }
            });
    return words.stream()
        .map(
            word -> word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
