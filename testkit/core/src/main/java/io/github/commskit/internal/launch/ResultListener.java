package io.github.commskit.internal.launch;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.junit.CommsExtension;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.opentest4j.TestAbortedException;

/** Turns JUnit's events for one batch into results, so that every id gets one whatever happens. */
final class ResultListener implements TestExecutionListener {
  private final List<DiscoveredScenario> scenarios;
  private final Sink sink;
  private final Set<DiscoveredScenario> open;
  private @Nullable RuntimeException sinkFailure;

  /** Takes each result. */
  interface Sink {
    void accept(DiscoveredScenario scenario, String id, Optional<Throwable> thrown);
  }

  ResultListener(List<DiscoveredScenario> scenarios, Sink sink) {
    this.scenarios = scenarios;
    this.sink = sink;
    this.open = new LinkedHashSet<>(scenarios);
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
                      thrown));
    } else if (thrown.isPresent()) {
      List<DiscoveredScenario> unrun =
          open.stream()
              .filter(scenario -> scenario.uniqueId().startsWith(test.getUniqueId()))
              .toList();
      unrun.forEach(scenario -> record(scenario, scenario.id(), thrown));
      if (unrun.isEmpty() && !(thrown.get() instanceof TestAbortedException)) {
        record(scenarios.get(0), test.getDisplayName() + "#afterAll", thrown);
      }
    }
  }

  private void record(DiscoveredScenario scenario, String id, Optional<Throwable> thrown) {
    open.remove(scenario);
    try {
      sink.accept(scenario, id, thrown);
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
