package io.github.commskit.plugin;

import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Runs the built-in scenarios and the project's own, writes the reports, and fails the build on a
 * failure. Unlike Failsafe's goal of this name it both runs and judges. It runs {@code
 * test-compile} first, and also works with no POM.
 */
@Mojo(
    name = "verify",
    defaultPhase = LifecyclePhase.VERIFY,
    requiresDependencyResolution = ResolutionScope.TEST,
    requiresProject = false,
    aggregator = true,
    threadSafe = true)
@Execute(phase = LifecyclePhase.TEST_COMPILE)
public final class VerifyMojo extends VerifyNoForkMojo {}
