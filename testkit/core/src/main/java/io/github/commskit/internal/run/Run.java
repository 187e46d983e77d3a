package io.github.commskit.internal.run;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.diagnosis.Elfutils;
import io.github.commskit.internal.diagnosis.Unwinder;
import io.github.commskit.internal.evidence.EvidenceDirectory;
import io.github.commskit.internal.evidence.ScenarioRecord;
import io.github.commskit.internal.job.CleanRun;
import io.github.commskit.internal.job.JobListener;
import io.github.commskit.internal.job.JobPlan;
import io.github.commskit.internal.job.RankProgram;
import io.github.commskit.internal.job.RunningJob;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.runtime.SwitchedOffException;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.opentest4j.TestAbortedException;

/** The runtime and the stack, which all scenarios of a run share. Thread-safe. */
public final class Run implements AutoCloseable {
  private final Closer closer;
  private final RunContext context;
  private final RankRuntime runtime;
  private final RankProgram program;
  private final StackSurvey survey;
  private final Optional<Unwinder> unwinder;
  private final CleanRun cleanRun = new CleanRun();
  private final Map<String, ScenarioRecord> records = new ConcurrentHashMap<>();

  /** Not seeded, since two builds with one seed may share loopback. */
  private final AtomicInteger portNumbers = new AtomicInteger(new SecureRandom().nextInt());

  private Run(Closer closer, RunContext context, RankRuntime runtime) {
    this.closer = closer;
    this.context = context;
    this.runtime = runtime;
    this.unwinder =
        Elfutils.find()
            .map(
                tools ->
                    new Unwinder(
                        new Elfutils(tools, context.directory().control(), context.clock())));
    this.program = new RankProgram(context.settings());
    this.survey = StackSurvey.take(new TrialRanks(program, runtime, context.clock()));
  }

  /**
   * Starts the runtime, and asks the stack what it offers.
   *
   * @param closer gets all that is started, so that its owner can end a run that is still starting
   */
  public static Run start(Settings settings, Consumer<String> progress, Closer closer) {
    RunContext context = RunContext.start(settings, progress, closer);
    Run run = new Run(closer, context, closer.add(Runtimes.start(context)));
    HelloReply stack = run.survey.general();
    progress.accept(
        ("Stack: " + stack.name() + " " + stack.version()).strip()
            + (stack.remark().isEmpty() ? "" : ". " + stack.remark()));
    return run;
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

  /** Decides how many scenarios may run at once, and tries the stack if that takes a trial. */
  public Parallelism parallelism() {
    return Parallelism.choose(runtime, new TrialRanks(program, runtime, context.clock()), survey);
  }

  public int sizeOf(ScenarioSpec spec) {
    return Math.max(spec.minRanks(), spec.ranks() == 0 ? context.settings().ranks() : spec.ranks());
  }

  /** Throws, as unsupported or skipped, if the scenario cannot run. */
  public RunningJob openJob(ScenarioSpec spec, String id) {
    Settings settings = context.settings();
    DeclaredStack stack = survey.stack(spec.transport());
    if (stack.usesRdma() && settings.rdma() == Settings.RdmaChoice.OFF) {
      throw new SwitchedOffException("comms.rdma is off; run with -Dcomms.rdma=guest");
    }
    if (spec.transport().filter(survey.general().unavailable()::contains).isPresent()) {
      throw new TestAbortedException(
          StackConventions.missingLibrary(spec.transport().get(), settings.runtime()));
    }
    spec.needs().forEach(stack::require);
    if (spec.ranks() < 0) {
      throw new KitException(id + " asks for " + spec.ranks() + " ranks");
    }
    Path evidence = settings.reportsDirectory().resolve(EvidenceDirectory.nameOf(id));
    Directories.delete(evidence);
    return new RunningJob(
        new JobPlan(
            id,
            stack,
            StackConventions.variablesFor(spec.needs(), program.hostsALibrary()),
            StackConventions.runsOnTimers(spec.needs()),
            program,
            evidence,
            unwinder,
            portNumbers,
            cleanRun),
        runtime.lease(sizeOf(spec), stack.usesRdma()),
        context.clock(),
        new JobListener() {
          @Override
          public void progress(String line) {
            context.progress().accept(line);
          }

          @Override
          public void ended(ScenarioRecord record) {
            records.put(id, record);
          }
        });
  }

  /** What the job of this id has left, once, after it has been closed. */
  public Optional<ScenarioRecord> takeRecord(String id) {
    return Optional.ofNullable(records.remove(id));
  }

  @Override
  public void close() {
    closer.close();
  }
}
