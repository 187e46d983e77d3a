package io.github.commskit.internal.launch;

import io.github.commskit.internal.Background;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.diagnosis.Elfutils;
import io.github.commskit.internal.gate.BaselineFiles;
import io.github.commskit.internal.gate.CatalogueEntry;
import io.github.commskit.internal.gate.Conclusion;
import io.github.commskit.internal.gate.Gate;
import io.github.commskit.internal.gate.Result;
import io.github.commskit.internal.replay.PlanFile;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.report.Console.Level;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.report.RunFacts;
import io.github.commskit.internal.run.Parallelism;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.run.StartedRuntime;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The goals {@code verify} and {@code list}. */
record Verification(
    Settings settings,
    Optional<Path> testClasses,
    Console console,
    StartedRuntime.Source runtimes) {
  Conclusion verify() {
    BaselineFiles baseline = new BaselineFiles(settings.rules().baseline());
    RunFacts atStart = RunFacts.atStart(settings);
    Recorder recorder = new Recorder(atStart, console);
    return RecordedRun.conclude(
        recorder,
        closer -> {
          List<PlanFile> plans = readPlans();
          CompletableFuture<Discovery.BuiltIn> builtIn = Discovery.BuiltIn.findMeanwhile();
          Run run = start(closer);
          runAll(run, choose(run, builtIn, plans, false), atStart.started(), baseline, recorder);
        });
  }

  /** A mistake in one ends the run before any rank starts. */
  private List<PlanFile> readPlans() {
    return PlanFile.readAll(settings.plans(), settings.schedule().ranks());
  }

  private void runAll(
      Run run, Choice choice, Instant started, BaselineFiles baseline, Recorder recorder) {

    Map<DiscoveredScenario, CatalogueEntry> entries = choice.entries();
    HelloReply stack = run.survey().general();
    boolean stackTraces = Elfutils.find().isPresent();
    recorder.begin(
        new RunFacts(
            settings,
            started,
            run.runtimeName(),
            Optional.of(stack),
            new Gate(
                settings.rules().knownFailures(),
                baseline.forRunOf(stack.name(), settings.schedule().ranks(), stackTraces),
                settings.rules().strict(),
                settings.schedule().selection(),
                List.copyOf(entries.values())),
            stackTraces));
    List<Batch> batches = Batch.of(choice.share());
    Parallelism parallelism = batches.size() == 1 ? Parallelism.exactly(1) : run.parallelism();
    console.print(
        Level.INFO,
        "Running "
            + Text.count(choice.share().size(), "scenario")
            + " with "
            + settings.schedule().describeRanks()
            + " and seed "
            + settings.schedule().seed()
            + ", "
            + parallelism);
    BatchRunner runner = new BatchRunner(run, settings.schedule().selection());
    Confirmations confirmations = new Confirmations(recorder);
    ResultListener.Sink sink =
        (scenario, id, facts) ->
            confirmations.take(
                new Result(id, Objects.requireNonNull(entries.get(scenario)), facts),
                () -> runner.confirm(scenario, id));
    AtomicInteger waiting =
        new AtomicInteger((int) batches.stream().filter(batch -> !batch.alone()).count());
    Consumer<Batch> work =
        batch -> {
          if (!batch.alone() && waiting.decrementAndGet() == 0 && parallelism.most() > 1) {
            run.allHaveStarted();
          }
          runner.run(
              batch,
              batch.alone() || parallelism.most() == 1 ? Turn.ALONE : Turn.BESIDE_OTHERS,
              sink);
        };

    List<Batch> inOrder = parallelism.most() == 1 ? batches : Batch.inStartingOrder(batches);
    Scheduler.onThisMachine(parallelism, settings.schedule().ranks(), run.clock())
        .run(inOrder.stream().map(batch -> task(batch, run, work)).toList());
    confirmations.settle();
  }

  private static Scheduler.Task task(Batch batch, Run run, Consumer<Batch> work) {
    List<ScenarioSpec> specs = batch.scenarios().stream().map(DiscoveredScenario::spec).toList();
    return new Scheduler.Task(
        () -> work.accept(batch),
        batch.alone(),
        specs.stream().mapToInt(run::sizeOf).max().orElse(0),
        specs.stream().filter(run::needsRdmaHosts).mapToInt(run::hostsOf).max().orElse(0));
  }

  /** A script runs the ids one by one, and so would not see that none of them checks the stack. */
  private static void requireOneThatCanRun(Run run, List<DiscoveredScenario> chosen) {
    List<ScenarioSpec> aboutTheStack =
        chosen.stream()
            .filter(scenario -> !scenario.id().startsWith("protocol."))
            .map(DiscoveredScenario::spec)
            .toList();
    if (!aboutTheStack.isEmpty()
        && aboutTheStack.stream()
            .noneMatch(
                spec ->
                    spec.needs().stream()
                        .allMatch(
                            run.survey().serving(spec.needs()).stack(spec.transport())::offers))) {
      throw new KitException(
          "the stack declares too little for any of the selected scenarios, so they would check"
              + " nothing");
    }
  }

  void list(Optional<Path> idsFile) {
    Closer closer = new Closer();
    ShutdownHook interruption = new ShutdownHook(closer::close);
    try (interruption;
        closer) {
      List<PlanFile> plans = readPlans();
      CompletableFuture<Discovery.BuiltIn> builtIn = Discovery.BuiltIn.findMeanwhile();
      Run run = start(closer);
      List<DiscoveredScenario> chosen = choose(run, builtIn, plans, idsFile.isEmpty()).share();
      if (idsFile.isPresent()) {
        requireOneThatCanRun(run, chosen);
        String ids =
            chosen.stream().map(scenario -> scenario.id() + "\n").collect(Collectors.joining());
        Directories.write(idsFile.get(), ids);
        return;
      }
      for (DiscoveredScenario scenario : chosen) {
        ScenarioSpec spec = scenario.spec();
        List<String> needs = new ArrayList<>(spec.needs().stream().map(Text::word).toList());
        if (run.needsRdmaHosts(spec)) {
          needs.add("an RDMA guest");
        }
        console.print(
            Level.OUTPUT,
            scenario.id()
                + (scenario.slow() ? " (slow)" : "")
                + (spec.checks().isEmpty() ? "" : ": " + spec.checks())
                + (needs.isEmpty() ? "" : " Needs " + String.join(", ", needs) + "."));
      }
    }
  }

  private Run start(Closer closer) {
    Consumer<String> progress = line -> console.print(Level.INFO, line);
    return Run.start(settings, runtimes.open(settings, progress, closer), progress, closer);
  }

  private Choice choose(
      Run run,
      CompletableFuture<Discovery.BuiltIn> builtIn,
      List<PlanFile> plans,
      boolean forListing) {
    Map<Boolean, List<DiscoveredScenario>> bySuitability =
        new Discovery(Background.join(builtIn), run.catalogue())
            .all(testClasses, plans).stream()
                .collect(
                    Collectors.partitioningBy(
                        scenario -> scenario.suits(settings.subject().isPlainProgram())));
    return Choice.make(
        settings.schedule().selection(),
        bySuitability.getOrDefault(true, List.of()),
        bySuitability.getOrDefault(false, List.of()),
        forListing,
        miss -> {
          if (settings.rules().strict()) {
            throw new KitException(miss + "; comms.strict forbids that");
          }
          console.print(Level.WARN, miss);
        });
  }
}
