package io.github.commskit.plugin;

import io.github.commskit.plugin.internal.ModuleGoal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/** The parameters that say which stack runs, where, and through which scenarios. */
public abstract class ScenarioMojo extends ForkingMojo {
  /**
   * The built-in stack to test: {@code reference}, {@code nccl}, {@code rccl} or {@code
   * net-plugin}.
   */
  @Parameter(property = "comms.stack", defaultValue = "reference")
  private @Nullable String stack;

  /**
   * The shared library for the stacks {@code nccl}, {@code rccl} and {@code net-plugin}. It may be
   * a path in {@code image}.
   */
  @Parameter(property = "comms.library")
  private @Nullable String library;

  /** Your own rank program, split like shell words. It replaces {@code stack}. */
  @Parameter(property = "comms.command")
  private @Nullable String command;

  /**
   * A program that speaks no protocol, split like shell words. One copy runs on each host, with
   * {@code RANK}, {@code WORLD_SIZE}, {@code LOCAL_RANK}, {@code MASTER_ADDR} and {@code
   * MASTER_PORT} as variables, and in braces as placeholders. Exit status 0 on every rank is
   * success.
   */
  @Parameter(property = "comms.program")
  private @Nullable String program;

  /**
   * The command for rank 0, which may stay up; {@code program} is then that of its clients. They
   * start once it listens, and it is stopped with SIGTERM.
   */
  @Parameter(property = "comms.server")
  private @Nullable String server;

  /**
   * How the other ranks of a plain program must end when one is lost: {@code fail} or {@code
   * succeed}. If it is not set and all exit with 0, that is no pass.
   */
  @Parameter(property = "comms.survivors")
  private @Nullable String survivors;

  /**
   * A command such as <code>mpirun -n {WORLD_SIZE} ./test</code>. It runs once, on rank 0's host,
   * with a host file and an {@code ssh} that reaches the other ranks' hosts.
   */
  @Parameter(property = "comms.launcher")
  private @Nullable String launcher;

  /** More host paths that the ranks' containers see, read-only. Pods get copies. */
  @Parameter(property = "comms.mounts")
  private List<String> mounts = List.of();

  /** With {@code simulated}, a plain program that calls NCCL or RCCL gets the simulated GPU. */
  @Parameter(property = "comms.gpu", defaultValue = "none")
  private @Nullable String gpu;

  /** The job's size, from 1 to 256. */
  @Parameter(property = "comms.ranks", defaultValue = "4")
  private @Nullable String ranks;

  /** How many ranks share a host, and so its loopback and its /dev/shm. Neighbours share one. */
  @Parameter(property = "comms.ranksPerHost", defaultValue = "1")
  private @Nullable String ranksPerHost;

  /**
   * Soft-RoCE guests: {@code auto} uses a prepared one, {@code guest} prepares one if need be,
   * {@code off} uses none.
   */
  @Parameter(property = "comms.rdma", defaultValue = "auto")
  private @Nullable String rdma;

  /**
   * Id globs or {@code Class#method}; one that starts with {@code !} excludes. By default all but
   * those tagged slow.
   */
  @Parameter(property = "comms.scenarios")
  private List<String> scenarios = List.of();

  /**
   * Plan files, or directories of them. {@code NAME.plan} is the scenario {@code plan.NAME}. By
   * default those in {@code src/test/comms}.
   */
  @Parameter(property = "comms.plans")
  private List<String> plans = List.of();

  /** This run's share of the selection as {@code i/n}, for a CI matrix. */
  @Parameter(property = "comms.shard", defaultValue = "1/1")
  private @Nullable String shard;

  /** Seconds for one step, scaled up under emulation. */
  @Parameter(property = "comms.timeout", defaultValue = "10")
  private @Nullable String timeout;

  /**
   * Seconds for a rank or a guest to start, scaled up under emulation. Unless it is set, it is at
   * least {@code timeout}.
   */
  @Parameter(property = "comms.startTimeout", defaultValue = "60")
  private @Nullable String startTimeout;

  /** The memory at which a rank is killed, such as {@code 512m} or {@code 16g}. */
  @Parameter(property = "comms.memoryLimit", defaultValue = "4g")
  private @Nullable String memoryLimit;

  /** The size of {@code /dev/shm} on each rank's host. Process ranks have the machine's own. */
  @Parameter(property = "comms.shmSize", defaultValue = "1g")
  private @Nullable String shmSize;

  /** Where the reports go. A run deletes the files that earlier runs wrote there, and no others. */
  @Parameter(property = "comms.reportsDirectory", defaultValue = "target/comms-reports")
  private @Nullable String reportsDirectory;

  /** Variables for the ranks. On the command line: {@code -Dcomms.environment.NAME=value}. */
  @Parameter private Map<String, @Nullable String> environment = Map.of();

  /**
   * In a multi-module build, the artifact id of the one module in which the goal runs. By default
   * every module that declares the plugin.
   */
  @Parameter(property = "comms.module")
  private @Nullable String module;

  @Inject private LifecycleExecutor lifecycle;
  @Inject private BuildPluginManager plugins;

  /** Does the goal's work for this module. */
  abstract void runHere() throws MojoExecutionException, MojoFailureException;

  @Override
  public final void execute() throws MojoExecutionException, MojoFailureException {
    module = typedProperties().getOrDefault(PREFIX + "module", module);
    if (module != null && !reactor().hasModule(module)) {
      throw new MojoExecutionException("comms.module: this build has no module " + module);
    }
    if (isChosen(project) || (module == null && !reactor().isDeclared())) {
      runHere();
    }
    if (execution.getSource() == MojoExecution.Source.CLI
        && execution.getMojoDescriptor().isAggregator()
        && project.equals(session.getTopLevelProject())) {
      for (MavenProject other : session.getProjects()) {
        if (!other.equals(project) && isChosen(other)) {
          getLog().info("Module " + other.getArtifactId());
          new ModuleGoal(session, lifecycle, plugins).repeat(execution, other);
        }
      }
    }
  }

  private boolean isChosen(MavenProject candidate) {
    return module == null
        ? reactor().declaredIn(candidate)
        : module.equals(candidate.getArtifactId());
  }

  @Override
  void configure(Map<String, String> properties) throws MojoExecutionException {
    // What the command line names is meant to replace what the POM does.
    if (!isAnyTyped("program", "launcher")) {
      putIfGiven(properties, "stack", stack);
      put(properties, "library", library);
    }
    if (!isAnyTyped("stack", "command", "program", "launcher")) {
      put(properties, "command", written("command", command));
      put(properties, "program", written("program", program));
      put(properties, "launcher", written("launcher", launcher));
    }

    if (!isAnyTyped("stack", "command", "launcher")) {
      put(properties, "server", written("server", server));
    }
    if (!isAnyTyped("stack", "command")) {
      put(properties, "survivors", survivors);
    }
    put(properties, "gpu", gpu);
    put(properties, "mounts", joined(mounts));
    put(properties, "ranks", ranks);
    put(properties, "ranksPerHost", ranksPerHost);

    put(properties, "rdma", rdma);
    put(properties, "scenarios", joined(scenarios));
    put(properties, "plans", joined(plans));
    put(properties, "shard", shard);
    put(properties, "timeout", timeout);
    putIfGiven(properties, "startTimeout", startTimeout);
    put(properties, "memoryLimit", memoryLimit);
    put(properties, "shmSize", shmSize);
    putIfGiven(properties, "reportsDirectory", reportsDirectory);
    environment.forEach(
        (name, value) ->
            put(properties, "environment." + name, Objects.requireNonNullElse(value, "")));
    if (hasPom()) {
      Path classes = Path.of(project.getBuild().getTestOutputDirectory());
      put(properties, "testClassesDirectory", classes.toString());
      for (String root : project.getTestCompileSourceRoots()) {
        requireCompiled(Path.of(root), classes);
      }
    }
  }

  /** Maven gives null for an element that is one undefined property, as for one that is absent. */
  private @Nullable String written(String name, @Nullable String value) {
    String written = execution.getConfiguration().getChild(name).getValue();
    return value == null && !("${" + PREFIX + name + "}").equals(written) ? "" : value;
  }

  private boolean isAnyTyped(String... names) {
    return Stream.of(names).anyMatch(name -> typedProperties().containsKey(PREFIX + name));
  }

  final boolean namesAStack() {
    return command != null
        || program != null
        || launcher != null
        || isGiven("stack")
        || library != null;
  }

  private static String joined(List<String> items) {
    return items.stream().filter(Objects::nonNull).collect(Collectors.joining(","));
  }

  /** A scenario that silently does not run would look like one that passed. */
  private static void requireCompiled(Path sources, Path classes) throws MojoExecutionException {
    if (!Files.isDirectory(sources)) {
      return;
    }
    try (Stream<Path> written = Files.walk(sources);
        Stream<Path> built = Files.isDirectory(classes) ? Files.walk(classes) : Stream.empty()) {
      Set<String> compiled =
          built.map(file -> String.valueOf(file.getFileName())).collect(Collectors.toSet());
      Optional<Path> missing =
          written
              .filter(
                  file ->
                      file.toString().endsWith("Scenario.java")
                          && !compiled.contains(
                              String.valueOf(file.getFileName()).replace(".java", ".class")))
              .findFirst();
      if (missing.isPresent()) {
        throw new MojoExecutionException(
            missing.get()
                + " was not compiled; run test-compile first, in a project whose packaging compiles"
                + " tests, such as jar");
      }
    } catch (IOException e) {
      throw new MojoExecutionException("cannot look for scenarios in " + sources + ": " + e, e);
    }
  }
}
