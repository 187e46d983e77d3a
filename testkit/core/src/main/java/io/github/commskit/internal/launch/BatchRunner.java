package io.github.commskit.internal.launch;

import io.github.commskit.internal.evidence.ScenarioRecord;
import io.github.commskit.internal.junit.SharedRun;
import io.github.commskit.internal.report.CatalogueEntry;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.report.Result;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.runtime.RuntimeLostException;
import io.github.commskit.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.store.Namespace;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherFactory;

/** Has JUnit run a batch. Each gets a session of its own, so several may run at once. */
record BatchRunner(
    Run run,
    Settings settings,
    Map<DiscoveredScenario, CatalogueEntry> entries,
    Recorder recorder) {
  void run(Batch batch) {
    Set<String> ids =
        batch.scenarios().stream().map(DiscoveredScenario::id).collect(Collectors.toSet());
    ResultListener listener = new ResultListener(batch.scenarios(), this::record);
    try (LauncherSession session = LauncherFactory.openSession()) {
      session
          .getStore()
          .put(
              Namespace.create(SharedRun.NAMESPACE),
              SharedRun.class,
              new SharedRun(
                  run, spec -> ids.contains(spec.id()), id -> takesInvocation(batch, id), false));
      session
          .getLauncher()
          .execute(
              Discovery.request(
                      batch.scenarios().stream()
                          .map(DiscoveredScenario::uniqueId)
                          .distinct()
                          .map(DiscoverySelectors::selectUniqueId)
                          .toList())
                  .build(),
              listener);
    }
    listener.finish();
  }

  private boolean takesInvocation(Batch batch, String id) {
    return settings
        .selection()
        .takesInvocation(List.of(id, batch.scenarios().get(0).suite().getPackageName() + "." + id));
  }

  /** A runtime that is lost ends the run, rather than giving each later scenario the same error. */
  private void record(DiscoveredScenario scenario, String id, Optional<Throwable> thrown) {
    if (thrown.orElse(null) instanceof RuntimeLostException lost) {
      throw lost;
    }
    recorder.record(
        Result.of(
            id,
            Objects.requireNonNull(entries.get(scenario)),
            thrown,
            run.takeRecord(id).orElse(ScenarioRecord.empty(Duration.ZERO)),
            settings.secrets()));
  }
}
