package io.github.commskit.internal.launch;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.junit.SharedRun;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.report.Console.Level;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.report.Report;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Selection;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.store.Namespace;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherFactory;

/** The goals {@code verify} and {@code list}. */
record Verification(Settings settings, Optional<Path> testClasses, Console console) {
  Report.Conclusion verify() {
    Recorder recorder = new Recorder(Report.empty(settings), console);
    try (Run run = start();
        LauncherSession session = LauncherFactory.openSession()) {
      HelloReply stack = run.survey().general();
      List<Entry> all = new Discovery(session.getLauncher(), run.catalogue()).all(testClasses);
      List<Entry> chosen = choose(all, false);
      chosen.forEach(entry -> recorder.describe(entry.id(), entry.spec().checks()));
      recorder.begin(
          run.runtimeName(),
          stack,
          chosen.stream().map(Entry::id).toList(),
          all.stream().filter(entry -> !chosen.contains(entry)).map(Entry::id).toList());
      console.print(
          Level.INFO,
          "Running "
              + Text.count(chosen.size(), "scenario")
              + " with "
              + Text.count(settings.ranks(), "rank")
              + " and seed "
              + settings.seed());
      execute(run, session, chosen, recorder);
    } catch (RuntimeException e) {
      recorder.recordBreakdown(e);
    }
    return recorder.finish();
  }

  void list() {
    try (Run run = start()) {
      for (Entry entry :
          choose(new Discovery(LauncherFactory.create(), run.catalogue()).all(testClasses), true)) {
        ScenarioSpec spec = entry.spec();
        List<String> needs = new ArrayList<>(spec.needs().stream().map(Text::word).toList());
        if (run.survey().stack(spec.transport()).usesRdma()) {
          needs.add("an RDMA guest");
        }
        console.print(
            Level.INFO,
            entry.id()
                + (entry.slow() ? " (slow)" : "")
                + (spec.checks().isEmpty() ? "" : ": " + spec.checks())
                + (needs.isEmpty() ? "" : " Needs " + String.join(", ", needs) + "."));
      }
    }
  }

  private Run start() {
    Run run = Run.start(settings, line -> console.print(Level.INFO, line));
    HelloReply stack = run.survey().general();
    console.print(
        Level.INFO,
        ("Stack: " + stack.name() + " " + stack.version()).strip()
            + (stack.remark().isEmpty() ? "" : ". " + stack.remark()));
    return run;
  }

  private List<Entry> choose(List<Entry> all, boolean slowOnesToo) {
    Selection selection = settings.selection();
    List<String> ids = all.stream().map(Entry::id).toList();
    List<String> misses =
        selection.includes().stream()
            .filter(
                pattern ->
                    all.stream()
                        .flatMap(entry -> entry.spec().names().stream())
                        .noneMatch(pattern::matches))
            .map(
                pattern ->
                    "`"
                        + pattern.glob()
                        + "` matches no scenario; the nearest id is "
                        + Text.nearest(pattern.glob(), ids))
            .toList();
    List<Entry> selected =
        all.stream()
            .filter(entry -> selection.takes(entry.spec().names(), entry.slow() && !slowOnesToo))
            .toList();
    if (selected.isEmpty()) {
      throw new KitException(
          "comms.scenarios: "
              + (misses.isEmpty()
                  ? "the selection matches no scenario once its exclusions are taken out"
                  : String.join("; ", misses)));
    }
    misses.forEach(miss -> console.print(Level.WARN, "comms.scenarios: " + miss));
    List<Entry> share = selection.share(selected);
    if (share.isEmpty()) {
      throw new KitException(
          "comms.shard "
              + selection.shard()
              + "/"
              + selection.shards()
              + " is empty: only "
              + selected.size()
              + " are selected");
    }
    return share;
  }

  /** Class by class, which keeps the catalogue's order. */
  private static void execute(
      Run run, LauncherSession session, List<Entry> chosen, Recorder recorder) {
    Set<String> ids = chosen.stream().map(Entry::id).collect(Collectors.toSet());
    session
        .getStore()
        .put(
            Namespace.create(SharedRun.NAMESPACE),
            SharedRun.class,
            new SharedRun(run, spec -> ids.contains(spec.id()), false));
    for (List<Entry> suite :
        chosen.stream()
            .collect(Collectors.groupingBy(Entry::suite, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      ResultListener listener = new ResultListener(suite, recorder);
      session
          .getLauncher()
          .execute(
              Discovery.request(
                      suite.stream()
                          .map(Entry::uniqueId)
                          .distinct()
                          .map(DiscoverySelectors::selectUniqueId)
                          .toList())
                  .build(),
              listener);
      listener.finish();
    }
  }
}
