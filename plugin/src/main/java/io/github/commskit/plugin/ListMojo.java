package io.github.commskit.plugin;

import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Prints the scenarios' ids for this stack, what each checks, and what each needs. */
@Mojo(
    name = "list",
    requiresDependencyResolution = ResolutionScope.TEST,
    requiresProject = false,
    aggregator = true,
    threadSafe = true)
@Execute(phase = LifecyclePhase.TEST_COMPILE)
public final class ListMojo extends ScenarioMojo {
  @Override
  void runHere() throws MojoExecutionException {
    fork("list");
  }
}
