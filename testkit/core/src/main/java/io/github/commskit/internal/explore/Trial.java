package io.github.commskit.internal.explore;

import io.github.commskit.Job;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.job.JobRun;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.outcome.Judge;
import io.github.commskit.internal.outcome.Outcome;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.replay.PlanFile;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.runtime.RuntimeLostException;
import io.github.commskit.internal.time.Timing;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** One run of plans on fresh ranks. Its evidence is in a scratch directory until it is closed. */
record Trial(Facts facts, Path evidence) implements AutoCloseable {
  /** It throws only if the runtime is lost, and with it every later trial. */
  static Trial of(
      Run run,
      Area area,
      Setup setup,
      Turn turn,
      Timing timing,
      Function<JobRun, Consumer<Job>> body) {
    Path evidence = run.newScratchPath();
    Facts facts;
    try {
      JobRun job =
          run.openTrial(
              PlanFile.specOf(
                  area.id(),
                  setup,
                  setup.transport().isEmpty() && !setup.communicators() ? Set.of() : area.needs()),
              turn,
              evidence,
              timing);
      facts = job.run(body.apply(job));
    } catch (RuntimeException e) {
      facts = Facts.of(Fact.of(e, area.id()));
    }
    facts
        .all(Fact.Trouble.class)
        .map(Fact.Trouble::origin)
        .filter(RuntimeLostException.class::isInstance)
        .findFirst()
        .ifPresent(
            lost -> {
              throw (RuntimeLostException) lost;
            });
    return new Trial(facts, evidence);
  }

  Outcome outcome() {
    return Judge.judge(facts);
  }

  /** Also those about which timing has left doubt. */
  List<Failure> failures() {
    return Stream.concat(certainFailures().stream(), outcome().inDoubt().stream()).toList();
  }

  List<Failure> certainFailures() {
    return outcome().failures().stream().map(Fact.Failed::failure).toList();
  }

  boolean isCertain() {
    return !certainFailures().isEmpty();
  }

  @Override
  public void close() {
    Directories.delete(evidence);
  }
}
