package io.github.commskit.plugin;

import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Mojo;

/** Builds and caches the Soft-RoCE guest, without root. */
@Mojo(name = "prepare", requiresProject = false, threadSafe = true)
public final class PrepareMojo extends ForkingMojo {
  @Override
  public void execute() throws MojoExecutionException {
    fork("prepare");
  }
}
