package io.github.commskit.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A real Maven build of a consumer project, against the artifacts that this reactor has made. */
final class Build {
  static final String PLUGIN =
      "io.github.commskit:comms-maven-plugin:" + System.getProperty("it.version");

  private final Path directory;
  private final List<String> arguments = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Repository repository = Repository.CURRENT;

  private Build(Path directory) {
    this.directory = directory;
  }

  /** In a copy of one of it/projects. */
  static Build of(String project) {
    return inCopyOf(Places.MODULE.resolve("projects").resolve(project));
  }

  static Build inCopyOf(Path project) {
    Path copy = Places.fresh(project.getFileName().toString());
    Shell.run("cp", "-r", project + "/.", copy.toString());
    Shell.run("rm", "-rf", copy.resolve("target").toString());
    return new Build(copy);
  }

  /** In an empty directory, as in a C++ repository. */
  static Build withNoPom() {
    return new Build(Places.fresh("no pom"));
  }

  Path directory() {
    return directory;
  }

  /** Takes comms from another repository, such as {@link Release#repository}. */
  Build using(Repository repository) {
    this.repository = repository;
    return this;
  }

  /** Sets {@code -Dcomms.NAME}. */
  Build with(String name, Object value) {
    return argument("-Dcomms." + name + "=" + value);
  }

  Build inContainers() {
    Tier.require(Tier.CONTAINERS);
    return with("runtime", "container");
  }

  Build inGuests() {
    Tier.require(Tier.RDMA);
    Optional.ofNullable(System.getenv("COMMS_KERNEL_PACKAGES"))
        .ifPresent(packages -> with("kernel", packages));
    return inContainers().with("rdma", "guest");
  }

  Build asProcesses() {
    return with("runtime", "process");
  }

  Build argument(String argument) {
    String name = argument.substring(0, argument.indexOf('=') + 1);
    arguments.removeIf(earlier -> !name.isEmpty() && earlier.startsWith(name));
    arguments.add(argument);
    return this;
  }

  Build variable(String name, String value) {
    environment.put(name, value);
    return this;
  }

  Outcome verify() {
    return run(Files.exists(directory.resolve("pom.xml")) ? "comms:verify" : PLUGIN + ":verify");
  }

  /** Runs to the end, and checks that nothing is left running. */
  Outcome run(String... goals) {
    return start(goals).finish();
  }

  /**
   * Runs a line in a shell, in which {@code mvn} is this build's Maven with none of its arguments.
   */
  Outcome paste(String line) throws IOException {
    Path bin = Places.fresh("bin");
    Files.writeString(
        bin.resolve("mvn"), "#!/bin/sh\nexec '" + String.join("' '", maven()) + "' \"$@\"\n");
    Shell.run("chmod", "+x", bin.resolve("mvn").toString());
    return launch(List.of("env", "PATH=" + bin + ":" + System.getenv("PATH"), "bash", "-c", line))
        .finish();
  }

  RunningBuild start(String... goals) {
    List<String> command = new ArrayList<>(maven());
    command.addAll(arguments);
    command.addAll(List.of(goals));
    return launch(command);
  }

  private List<String> maven() {
    return List.of(
        Path.of(System.getProperty("it.mavenHome"), "bin", "mvn").toString(),
        "-B",
        "-ntp",
        "-Dstyle.color=never",
        "-gs",
        Places.TARGET.resolve("test-classes/settings.xml").toString(),
        "-Dmaven.repo.local=" + repository.directory());
  }

  private RunningBuild launch(List<String> command) {
    ProcessBuilder builder =
        new ProcessBuilder(new ArrayList<>(command)).directory(directory.toFile());
    environment.computeIfAbsent("MAVEN_OPTS", name -> MavenOptions.withSharedClasses());
    // Otherwise Maven climbs to this repository's .mvn, and takes that for the project's root.
    builder.environment().put("MAVEN_BASEDIR", directory.toString());
    builder.environment().putAll(environment);
    return RunningBuild.start(builder, directory);
  }
}
