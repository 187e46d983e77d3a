package io.github.commskit.internal.launch;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.diagnosis.Elfutils;
import io.github.commskit.internal.explore.Exploration;
import io.github.commskit.internal.explore.Workers;
import io.github.commskit.internal.gate.Baseline;
import io.github.commskit.internal.gate.BaselineFiles;
import io.github.commskit.internal.gate.Conclusion;
import io.github.commskit.internal.gate.Gate;
import io.github.commskit.internal.replay.PlanFile;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.report.Console.Level;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.report.RunFacts;
import io.github.commskit.internal.run.Parallelism;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.StartedRuntime;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.IdPattern;
import io.github.commskit.internal.settings.KnownFailure;
import io.github.commskit.internal.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The goal {@code explore}. */
record ExploreGoal(Settings settings, Console console, StartedRuntime.Source runtimes) {
  Conclusion explore() {
    if (settings.subject().isPlainProgram()) {
      throw new KitException(
          "a plain program speaks no rank protocol, so no plan can drive it; name a rank program in"
              + " comms.command, or a comms.stack");
    }
    BaselineFiles baseline = new BaselineFiles(settings.rules().baseline());
    RunFacts atStart = RunFacts.atStart(settings);
    Recorder recorder = new Recorder(atStart, console);
    Consumer<String> progress = line -> console.print(Level.INFO, line);
    return RecordedRun.conclude(
        recorder,
        closer -> {
          Run run =
              Run.start(settings, runtimes.open(settings, progress, closer), progress, closer);
          HelloReply stack = run.survey().general();
          boolean stackTraces = Elfutils.find().isPresent();
          List<KnownFailure> known =
              knownFailures(
                  baseline.forRunOf(stack.name(), settings.schedule().ranks(), stackTraces));
          recorder.begin(
              new RunFacts(
                  settings,
                  atStart.started(),
                  run.runtimeName(),
                  Optional.of(stack),
                  new Gate(
                      known,
                      Optional.empty(),
                      settings.rules().strict(),
                      settings.schedule().selection(),
                      List.of()),
                  stackTraces));
          Parallelism parallelism = run.parallelism();
          progress.accept(
              "Exploring for "
                  + Text.seconds(settings.plans().budget())
                  + " with up to "
                  + settings.schedule().describeRanks()
                  + " and seed "
                  + settings.schedule().seed()
                  + ", "
                  + parallelism);
          Workers workers =
              new Workers() {
                @Override
                public int atOnce() {
                  return Math.min(parallelism.most(), 2 * parallelism.least());
                }

                @Override
                public void run(List<Workers.Task> tasks) {
                  Scheduler.onThisMachine(parallelism, settings.schedule().ranks(), run.clock())
                      .run(
                          tasks.stream()
                              .map(
                                  task ->
                                      new Scheduler.Task(
                                          task.work(), false, task.ranks(), task.guests()))
                              .toList());
                }
              };
          new Exploration(run, settings, workers, recorder, console).explore();
        });
  }

  /** A finding that is accepted for a scenario is the same bug when a plan shows it. */
  private List<KnownFailure> knownFailures(Optional<Baseline> baseline) {
    IdPattern plans = new IdPattern(PlanFile.PREFIX + "*");
    return Stream.concat(
            settings.rules().knownFailures().stream()
                .map(
                    known ->
                        known.namesAFinding() && !known.excludes()
                            ? new KnownFailure(false, plans, known.only(), known.reason())
                            : known),
            baseline.stream()
                .flatMap(earlier -> earlier.scenarios().values().stream())
                .flatMap(stored -> stored.findings().stream())
                .map(
                    finding ->
                        new KnownFailure(
                            false, plans, finding, "the baseline has the same finding")))
        .distinct()
        .toList();
  }
}
