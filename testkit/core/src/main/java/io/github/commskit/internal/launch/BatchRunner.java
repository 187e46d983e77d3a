package io.github.commskit.internal.launch;

import io.github.commskit.internal.junit.SharedRun;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.settings.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.store.Namespace;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs a batch: a plan by itself, and others in a JUnit session each, so several may run at once.
 */
record BatchRunner(Run run, Selection selection) {
  void run(Batch batch, Turn turn, ResultListener.Sink sink) {
    String prefix = batch.scenarios().get(0).suite().getPackageName() + ".";
    run(batch.scenarios(), turn, id -> selection.takesInvocation(List.of(id, prefix + id)), sink);
  }

  /** Runs one id again. */
  Facts confirm(DiscoveredScenario scenario, String id) {
    Map<String, Facts> ended = new HashMap<>();
    run(
        List.of(scenario),
        Turn.CONFIRMING,
        id::equals,
        (same, each, facts) -> ended.put(each, facts));
    return ended.getOrDefault(id, Facts.of());
  }

  private void run(
      List<DiscoveredScenario> scenarios,
      Turn turn,
      Predicate<String> invocations,
      ResultListener.Sink sink) {
    DiscoveredScenario first = scenarios.get(0);
    if (first.plan().isPresent()) {
      sink.accept(first, first.id(), first.plan().get().run(run, first.spec(), turn));
      return;
    }
    Set<String> ids = scenarios.stream().map(DiscoveredScenario::id).collect(Collectors.toSet());
    ResultListener listener = new ResultListener(scenarios, sink);
    try (LauncherSession session = LauncherFactory.openSession()) {
      session
          .getStore()
          .put(
              Namespace.create(SharedRun.NAMESPACE),
              SharedRun.class,
              new SharedRun(
                  run,
                  turn,
                  listener::jobEnded,
                  spec -> ids.contains(spec.id()),
                  invocations,
                  false));
      session
          .getLauncher()
          .execute(
              Discovery.request(
                      scenarios.stream()
                          .map(DiscoveredScenario::uniqueId)
                          .distinct()
                          .map(DiscoverySelectors::selectUniqueId)
                          .toList())
                  .build(),
              listener);
    }
    listener.finish();
  }
}
