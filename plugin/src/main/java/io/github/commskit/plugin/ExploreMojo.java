package io.github.commskit.plugin;

import java.util.Map;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.jspecify.annotations.Nullable;

/**
 * Generates plans from {@code seed}, runs them, and shrinks each new finding to the shortest plan
 * that shows it. It writes the same reports as {@code verify}, and also works with no POM.
 */
@Mojo(
    name = "explore",
    defaultPhase = LifecyclePhase.VERIFY,
    requiresDependencyResolution = ResolutionScope.TEST,
    requiresProject = false,
    aggregator = true,
    threadSafe = true)
@Execute(phase = LifecyclePhase.TEST_COMPILE)
public final class ExploreMojo extends VerifyNoForkMojo {
  /** Seconds of searching. Shrinking comes on top, and is bounded. */
  @Parameter(property = "comms.budget", defaultValue = "300")
  private @Nullable String budget;

  /**
   * Variables with values to choose among, such as {@code
   * NCCL_SOCKET_NTHREADS=1|4,NCCL_RAS_ENABLE=0|1}.
   */
  @Parameter(property = "comms.vary")
  private @Nullable String vary;

  @Override
  String goal() {
    return "explore";
  }

  @Override
  void configure(Map<String, String> properties) throws MojoExecutionException {
    super.configure(properties);
    put(properties, "budget", budget);
    put(properties, "vary", vary);
  }
}
