package io.github.commskit.internal.run;

import io.github.commskit.Capability;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.diagnosis.Elfutils;
import io.github.commskit.internal.diagnosis.Unwinder;
import io.github.commskit.internal.evidence.EvidenceDirectory;
import io.github.commskit.internal.job.JobRun;
import io.github.commskit.internal.job.JobSpec;
import io.github.commskit.internal.outcome.NotCheckedException;
import io.github.commskit.internal.outcome.Reason;
import io.github.commskit.internal.program.CleanRun;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Placement;
import io.github.commskit.internal.settings.Schedule;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.slot.RankProgram;
import io.github.commskit.internal.slot.RankSetup;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Timing;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.opentest4j.TestAbortedException;

/** The runtime and the stack, which all scenarios of a run share. Thread-safe. */
public final class Run implements AutoCloseable {
  private final Closer closer;
  private final Settings settings;
  private final KitClock clock;
  private final Path scratch;
  private final Consumer<String> progress;
  private final RankRuntime runtime;
  private final RankProgram program;
  private final TrialRanks trials;
  private final StackSurvey survey;
  private final Optional<Unwinder> unwinder;
  private final CleanRun cleanRun = new CleanRun();

  /** Not seeded, since two builds with one seed may share loopback. */
  private final AtomicInteger portNumbers = new AtomicInteger(new SecureRandom().nextInt());

  private Run(Settings settings, StartedRuntime started, Consumer<String> progress, Closer closer) {
    this.closer = closer;
    this.settings = settings;
    this.clock = started.clock();
    this.scratch = started.scratch();
    this.progress = progress;
    this.runtime = started.nodes();
    this.unwinder =
        Elfutils.find().map(tools -> new Unwinder(new Elfutils(tools, started.scratch(), clock)));
    this.program = new RankProgram(settings.subject(), settings.placement().image().isPresent());
    this.trials =
        new TrialRanks(
            program,
            runtime,
            clock,
            settings.schedule().timing(),
            settings.reporting().directory().resolve("hello"));
    this.survey = StackSurvey.take(trials, settings.placement().rdma());
  }

  /**
   * Asks the stack what it offers.
   *
   * @param closer is closed with the run, and holds the runtime unless that is borrowed
   */
  public static Run start(
      Settings settings, StartedRuntime runtime, Consumer<String> progress, Closer closer) {
    Run run = new Run(settings, runtime, progress, closer);
    HelloReply stack = run.survey.general();
    progress.accept(
        ("Stack: " + stack.name() + " " + stack.version()).strip()
            + (stack.remark().isEmpty() ? "" : ". " + stack.remark()));
    return run;
  }

  public String runtimeName() {
    return runtime.name();
  }

  /** Whether ranks are processes of this machine, whose network is not the kit's to change. */
  public boolean sharesHosts() {
    return runtime.sharesHosts();
  }

  /** Lets the runtime remove the hosts that only scenarios side by side have needed. */
  public void allHaveStarted() {
    runtime.expectOnly(settings.schedule().ranks());
  }

  public KitClock clock() {
    return clock;
  }

  public StackSurvey survey() {
    return survey;
  }

  public Catalogue catalogue() {
    return new Catalogue(survey);
  }

  /** Decides how many scenarios may run at once, and tries the stack if that takes a trial. */
  public Parallelism parallelism() {
    return Parallelism.choose(settings.schedule(), runtime, trials, survey);
  }

  public int sizeOf(ScenarioSpec spec) {
    return Math.max(
        spec.minRanks(), spec.ranks() == 0 ? settings.schedule().ranks() : spec.ranks());
  }

  private int ranksPerHostOf(ScenarioSpec spec) {
    return spec.ranksPerHost() == 0 ? settings.schedule().ranksPerHost() : spec.ranksPerHost();
  }

  public int hostsOf(ScenarioSpec spec) {
    return (sizeOf(spec) - 1) / ranksPerHostOf(spec) + 1;
  }

  public boolean needsRdmaHosts(ScenarioSpec spec) {
    return spec.rdma() || survey.serving(spec.needs()).stack(spec.transport()).usesRdma();
  }

  /** Throws, as unsupported or skipped, if the scenario cannot run. */
  public JobRun open(ScenarioSpec spec, String id, Turn turn) {
    Path evidence =
        settings
            .reporting()
            .directory()
            .resolve(EvidenceDirectory.nameOf(id))
            .resolve(turn == Turn.CONFIRMING ? "alone" : "");
    return open(spec, id, turn, evidence, settings.schedule(), progress);
  }

  /**
   * For a run that is no scenario of the reports. It may have other time limits, and it is silent.
   */
  public JobRun openTrial(ScenarioSpec spec, Turn turn, Path evidence, Timing timing) {
    return open(spec, spec.id(), turn, evidence, settings.schedule().forTrials(timing), line -> {});
  }

  /** A new path for the evidence of a trial, which no rank sees and which goes with the run. */
  public Path newScratchPath() {
    return scratch.resolve("trial-" + UUID.randomUUID());
  }

  private JobRun open(
      ScenarioSpec spec,
      String id,
      Turn turn,
      Path evidence,
      Schedule schedule,
      Consumer<String> progress) {
    StackSurvey serving = survey.serving(spec.needs());
    if (spec.transport().filter(name -> !serving.byTransport().containsKey(name)).isPresent()) {
      throw new Unsupported(
          "the stack has no transport `"
              + spec.transport().get()
              + "`, but "
              + Text.list(List.copyOf(serving.byTransport().keySet())));
    }
    if (serving.obstacle().isPresent()) {
      throw serving.obstacle().get().get();
    }
    DeclaredStack stack = serving.stack(spec.transport());
    if (needsRdmaHosts(spec) && settings.placement().rdma() == Placement.RdmaChoice.OFF) {
      throw new NotCheckedException(
          Reason.SWITCHED_OFF, "comms.rdma is off; run with -Dcomms.rdma=guest");
    }
    if (spec.transport().filter(serving.general().unavailable()::contains).isPresent()) {
      throw new TestAbortedException(
          StackConventions.missingLibrary(spec.transport().get(), settings.placement().runtime()));
    }
    spec.needs().forEach(stack::require);
    if (spec.ranks() < 0) {
      throw new KitException(id + " asks for " + spec.ranks() + " ranks");
    } else if (spec.ranksPerHost() < 0) {
      throw new KitException(id + " asks for " + spec.ranksPerHost() + " ranks on a host");
    }
    if (spec.needs().contains(Capability.COMMUNICATORS)
        && spec.transport().isPresent()
        && stack.usesRdma()
        && hostsOf(spec) == 1) {
      throw Unsupported.faultNotSetUp(
          "all ranks share one host, so they need not use " + spec.transport().get());
    }
    ReportFiles.delete(evidence);
    return new JobRun(
        new JobSpec(
            new RankSetup(
                id,
                survey.programFor(spec.needs(), program),
                stack,
                ranksPerHostOf(spec),
                StackConventions.variablesFor(spec.needs(), program, turn)),
            schedule,
            StackConventions.runsOnTimers(spec.needs()),
            turn == Turn.BESIDE_OTHERS,
            evidence,
            unwinder,
            portNumbers,
            turn == Turn.CONFIRMING ? new CleanRun() : cleanRun),
        runtime
            .lease(hostsOf(spec), needsRdmaHosts(spec))
            .forRanks(sizeOf(spec), ranksPerHostOf(spec)),
        clock,
        progress);
  }

  /** Gives a text with the run's secrets taken out. */
  public String withoutSecrets(String text) {
    return settings.subject().secrets().hide(text);
  }

  @Override
  public void close() {
    closer.close();
  }
}
