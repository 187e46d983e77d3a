package io.github.commskit.plugin.internal;

import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/**
 * Maven runs a typed goal that needs no POM in the top project alone; this takes it to a module.
 */
public record ModuleGoal(
    MavenSession session, LifecycleExecutor lifecycle, BuildPluginManager plugins) {
  /** Runs the execution's goal with the module's own configuration. */
  public void repeat(MojoExecution execution, MavenProject module)
      throws MojoExecutionException, MojoFailureException {
    String task =
        String.join(
                ":",
                execution.getGroupId(),
                execution.getArtifactId(),
                execution.getVersion(),
                execution.getGoal())
            + "@"
            + execution.getExecutionId();
    MavenProject current = session.getCurrentProject();
    session.setCurrentProject(module);
    try {
      for (MojoExecution planned :
          lifecycle.calculateExecutionPlan(session, task).getMojoExecutions()) {
        plugins.executeMojo(session, planned);
      }
    } catch (MojoExecutionException | MojoFailureException e) {
      throw e;
    } catch (Exception e) {
      // Planning declares a dozen exceptions with no common type.
      throw new MojoExecutionException(
          "cannot run " + task + " in " + module.getArtifactId() + ": " + e.getMessage(), e);
    } finally {
      session.setCurrentProject(current);
    }
  }
}
