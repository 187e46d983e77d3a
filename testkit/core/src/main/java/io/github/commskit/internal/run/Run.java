package io.github.commskit.internal.run;

import io.github.commskit.Capability;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.job.JobPlan;
import io.github.commskit.internal.job.RankProgram;
import io.github.commskit.internal.job.RunningJob;
import io.github.commskit.internal.report.Evidence;
import io.github.commskit.internal.runtime.JavaPrograms;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.RunDirectory;
import io.github.commskit.internal.runtime.Workshop;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.opentest4j.TestAbortedException;

/** The runtime and the stack, which all scenarios of a run share. */
public final class Run implements AutoCloseable {
  private final Closer closer;
  private final RankRuntime runtime;
  private final RankProgram program;
  private final StackSurvey survey;

  private Run(Closer closer, RankRuntime runtime, RankProgram program) {
    this.closer = closer;
    this.runtime = runtime;
    this.program = program;
    this.survey = StackSurvey.take(program, runtime.nodes(1).get(0));
  }

  public static Run start(Settings settings, Consumer<String> progress) {
    Closer closer = new Closer();
    try {
      Workshop workshop =
          new Workshop(
              settings,
              closer.add(RunDirectory.create()),
              JavaPrograms.unpack(settings.cacheDirectory()),
              progress);
      return new Run(closer, closer.add(Runtimes.start(workshop)), new RankProgram(workshop));
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  public String runtimeName() {
    return runtime.name();
  }

  public StackSurvey survey() {
    return survey;
  }

  public Catalogue catalogue() {
    return new Catalogue(survey);
  }

  /** Throws, as unsupported or skipped, if the scenario cannot run. */
  public RunningJob openJob(ScenarioSpec spec, String id) {
    Settings settings = program.workshop().settings();
    DeclaredStack stack = survey.stack(spec.transport());
    if (spec.transport().filter(survey.general().unavailable()::contains).isPresent()) {
      throw new TestAbortedException(missingLibrary(spec.transport().get()));
    }
    spec.needs().forEach(stack::require);
    if (spec.ranks() < 0) {
      throw new KitException(id + " asks for " + spec.ranks() + " ranks");
    }
    int size = Math.max(spec.minRanks(), spec.ranks() == 0 ? settings.ranks() : spec.ranks());
    List<Node> nodes = stack.usesRdma() ? runtime.rdmaNodes(size) : runtime.nodes(size);
    Path evidence = settings.reportsDirectory().resolve(Evidence.directoryName(id));
    Directories.delete(evidence);
    return new RunningJob(
        new JobPlan(
            id,
            stack,
            spec.needs().contains(Capability.RAS),
            nodes,
            runtime.outsider(),
            program,
            evidence));
  }

  private static String missingLibrary(String transport) {
    String packages =
        transport.startsWith("ofi")
            ? "libfabric1"
            : transport.equals("verbs") ? "libibverbs1 ibverbs-providers" : "";
    return "this machine lacks the library of the transport "
        + transport
        + (packages.isEmpty() ? "; install it" : "; run `sudo apt-get install " + packages + "`");
  }

  @Override
  public void close() {
    closer.close();
  }
}
