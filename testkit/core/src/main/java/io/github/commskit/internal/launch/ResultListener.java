package io.github.commskit.internal.launch;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.junit.CommsExtension;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.outcome.Judge;
import io.github.commskit.internal.outcome.Verdict;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.opentest4j.TestAbortedException;

/** Turns JUnit's events for one batch into results, so that every id gets one whatever happens. */
final class ResultListener implements TestExecutionListener {
  private final List<DiscoveredScenario> scenarios;
  private final Sink sink;
  private final Map<String, Facts> ofJobs = new ConcurrentHashMap<>();
  private final Set<DiscoveredScenario> open;
  private @Nullable RuntimeException sinkFailure;

  /** Takes each result. */
  interface Sink {
    void accept(DiscoveredScenario scenario, String id, Facts facts);
  }

  ResultListener(List<DiscoveredScenario> scenarios, Sink sink) {
    this.scenarios = scenarios;
    this.sink = sink;
    this.open = new LinkedHashSet<>(scenarios);
  }

  void jobEnded(String uniqueId, Facts facts) {
    ofJobs.put(uniqueId, facts);
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    if (!reason.equals(CommsExtension.NOT_SELECTED)) {
      end(test, Optional.of(new TestAbortedException(reason)));
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    end(test, result.getThrowable());
  }

  private void end(TestIdentifier test, Optional<Throwable> thrown) {
    if (test.isTest()) {
      List<DiscoveredScenario> ofMethod =
          scenarios.stream()
              .filter(scenario -> test.getUniqueId().startsWith(scenario.uniqueId()))
              .toList();
      Optional<DiscoveredScenario> named =
          ofMethod.stream()
              .filter(scenario -> scenario.id().equals(test.getDisplayName()))
              .findFirst();
      named
          .or(() -> ofMethod.stream().findFirst())
          .ifPresent(
              scenario ->
                  record(
                      scenario,
                      named.isPresent()
                          ? scenario.id()
                          : CommsExtension.invocationId(scenario.id(), test.getUniqueId()),
                      ofJobs.getOrDefault(test.getUniqueId(), Facts.of()),
                      thrown));
    } else if (thrown.isPresent()) {
      List<DiscoveredScenario> unrun =
          open.stream()
              .filter(scenario -> scenario.uniqueId().startsWith(test.getUniqueId()))
              .toList();
      unrun.forEach(scenario -> record(scenario, scenario.id(), Facts.of(), thrown));
      if (unrun.isEmpty() && !(thrown.get() instanceof TestAbortedException)) {
        record(scenarios.get(0), test.getDisplayName() + "#afterAll", Facts.of(), thrown);
      }
    }
  }

  /** What JUnit has caught is news only if it is not the outcome that the extension has thrown. */
  private void record(
      DiscoveredScenario scenario, String id, Facts facts, Optional<Throwable> thrown) {
    open.remove(scenario);
    try {
      sink.accept(
          scenario,
          id,
          thrown
              .filter(any -> Judge.judge(facts).verdict() == Verdict.PASSED)
              .map(other -> facts.plus(Fact.of(other, id)))
              .orElse(facts));
    } catch (RuntimeException e) {
      // JUnit would only log it.
      sinkFailure = sinkFailure == null ? e : sinkFailure;
    }
  }

  void finish() {
    for (DiscoveredScenario scenario : List.copyOf(open)) {
      record(
          scenario,
          scenario.id(),
          Facts.of(),
          Optional.of(
              new KitException(
                  "JUnit found this scenario but did not run it; has comms.scenarios a number that"
                      + " it does not reach?")));
    }
    if (sinkFailure != null) {
      throw sinkFailure;
    }
  }
}
