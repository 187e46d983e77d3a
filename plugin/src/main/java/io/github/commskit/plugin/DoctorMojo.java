package io.github.commskit.plugin;

import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Mojo;

/** Says what this machine can run, and gives the command that provides each missing part. */
@Mojo(name = "doctor", requiresProject = false, threadSafe = true, aggregator = true)
public final class DoctorMojo extends ForkingMojo {
  @Override
  public void execute() throws MojoExecutionException {
    fork("doctor");
  }
}
