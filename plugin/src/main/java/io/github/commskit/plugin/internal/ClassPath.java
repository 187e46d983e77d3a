package io.github.commskit.plugin.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** The class paths of the kit and of the project. They stay apart, but for one version of JUnit. */
public record ClassPath(
    RepositorySystem repositories, RepositorySystemSession session, MavenProject project) {
  /** Older versions lack what the kit needs; their tests run unchanged on the kit's own. */
  private static final Pattern USABLE_JUPITER = Pattern.compile("5\\.1[3-9]\\..*|[6-9]\\..*");

  private static final List<String> JUPITER =
      List.of("junit-jupiter", "junit-jupiter-api", "junit-jupiter-params", "junit-jupiter-engine");
  private static final List<String> PLATFORM =
      List.of("junit-platform-commons", "junit-platform-engine", "junit-platform-launcher");

  /** The Kubernetes client is large, and so is resolved only for that runtime. */
  public List<String> ofKit(String group, String version, boolean kubernetes)
      throws MojoExecutionException {
    CollectRequest request =
        new CollectRequest(
            Stream.of("comms-kubernetes", "comms-scenarios")
                .skip(kubernetes ? 0 : 1)
                .map(name -> dependency(group, name, version))
                .toList(),
            junitOfProject(),
            project.getRemotePluginRepositories());
    try {
      return repositories
          .resolveDependencies(session, new DependencyRequest(request, null))
          .getArtifactResults()
          .stream()
          .map(result -> result.getArtifact().getFile().toString())
          .toList();
    } catch (DependencyResolutionException e) {
      throw new MojoExecutionException("cannot resolve the comms test kit: " + e.getMessage(), e);
    }
  }

  /** Without JUnit, since Maven's nearest-wins rule can leave a project with a mix of versions. */
  public List<String> ofProject() throws MojoExecutionException {
    try {
      List<String> paths =
          new ArrayList<>(
              project.getFile() == null ? List.of() : project.getTestClasspathElements());
      project.getArtifacts().stream()
          .filter(
              artifact ->
                  JUPITER.contains(artifact.getArtifactId())
                      || PLATFORM.contains(artifact.getArtifactId()))
          .forEach(artifact -> paths.remove(String.valueOf(artifact.getFile())));
      return paths;
    } catch (DependencyResolutionRequiredException e) {
      throw new MojoExecutionException("cannot resolve the test class path: " + e.getMessage(), e);
    }
  }

  private List<Dependency> junitOfProject() {
    List<Dependency> managed = new ArrayList<>();
    project.getArtifacts().stream()
        .filter(artifact -> artifact.getArtifactId().equals("junit-jupiter-api"))
        .map(artifact -> artifact.getBaseVersion())
        .filter(USABLE_JUPITER.asMatchPredicate())
        .findFirst()
        .ifPresent(
            jupiter -> {
              JUPITER.forEach(name -> managed.add(dependency("org.junit.jupiter", name, jupiter)));
              PLATFORM.forEach(
                  name ->
                      managed.add(
                          dependency(
                              "org.junit.platform", name, jupiter.replaceFirst("^5\\.", "1."))));
            });
    return managed;
  }

  private static Dependency dependency(String group, String name, String version) {
    return new Dependency(new DefaultArtifact(group, name, "jar", version), "runtime");
  }
}
