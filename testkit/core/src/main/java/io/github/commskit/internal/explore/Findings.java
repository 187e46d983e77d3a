package io.github.commskit.internal.explore;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.EvidenceDirectory;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Note;
import io.github.commskit.internal.gate.CatalogueEntry;
import io.github.commskit.internal.gate.Reproducer;
import io.github.commskit.internal.gate.Result;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.outcome.Judge;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.replay.PlanFile;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.settings.ReportsDirectory;
import io.github.commskit.internal.settings.Secrets;
import io.github.commskit.internal.settings.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an exploration has found, and its way into the reports. Thread-safe. */
final class Findings {
  private static final String CLASS_NAME = "io.github.commskit.Exploration";

  private static final int TRIES_OF_AN_AREA = 8;

  private final Path reports;
  private final Secrets secrets;
  private final Recorder recorder;
  private final Console console;
  private final Set<String> known = ConcurrentHashMap.newKeySet();
  private final Set<String> reported = ConcurrentHashMap.newKeySet();
  private final Set<String> areasWithFindings = ConcurrentHashMap.newKeySet();
  private final Map<String, Facts> unavailable = new ConcurrentHashMap<>();
  private final Map<String, List<Facts>> declined = new HashMap<>();
  private final Map<String, Map<String, Integer>> warnings = new TreeMap<>();

  private final IdentityHashMap<Sighting, Result> drafts = new IdentityHashMap<>();

  Findings(Settings settings, Recorder recorder, Console console) {
    this.console = console;
    this.reports = settings.reporting().directory();
    this.secrets = settings.subject().secrets();
    this.recorder = recorder;
  }

  boolean knowsAllOf(List<Failure> failures) {
    return !failures.isEmpty()
        && failures.stream().map(Failure::findingId).allMatch(known::contains);
  }

  boolean isReported(Failure failure) {
    return reported.contains(failure.findingId());
  }

  /** On used ranks a finding may have another id than on fresh ones. */
  void remember(List<Failure> failures) {
    failures.forEach(failure -> known.add(failure.findingId()));
  }

  boolean canRun(Area area) {
    return !unavailable.containsKey(area.id());
  }

  void couldNotStart(Area area, Facts facts) {
    unavailable.putIfAbsent(area.id(), facts);
  }

  /** If no plan of an area has run in several tries, none can. */
  synchronized void couldNotRun(Area area, Facts facts, boolean noneHasRun) {
    List<Facts> all = declined.computeIfAbsent(area.id(), any -> new ArrayList<>());
    if (noneHasRun) {
      all.add(facts);
    }
    if (noneHasRun && all.size() >= TRIES_OF_AN_AREA) {
      couldNotStart(area, facts);
    } else {
      warn(area, "could not run: " + Text.firstLine(Judge.judge(facts).message(List.of())));
    }
  }

  synchronized void warn(Area area, String what) {
    warnings.computeIfAbsent(area.id(), any -> new LinkedHashMap<>()).merge(what, 1, Integer::sum);
  }

  /** It is in the reports if the run is interrupted before its sighting has been dealt with. */
  void recordDraft(Sighting sighting, Plan plan, Trial trial) {
    Failure failure = trial.failures().get(0);
    recorder.unlessFinished(
        () -> {
          if (!drafts.containsKey(sighting)
              && !isReported(failure)
              && drafts.values().stream().noneMatch(named(failure.findingId()))) {
            Result draft = resultOf(failure.findingId(), plan, trial, 0, 0);
            drafts.put(sighting, draft);
            recorder.recordDraft(draft);
          }
        });
  }

  private static Predicate<Result> named(String name) {
    return result -> result.id().equals(PlanFile.PREFIX + name);
  }

  void dropDraft(Sighting sighting) {
    dropDrafts(draft -> draft.equals(drafts.get(sighting)));
  }

  private void dropDrafts(Predicate<Result> chosen) {
    recorder.unlessFinished(
        () -> {
          for (Result draft : drafts.values().stream().filter(chosen).toList()) {
            drafts.values().remove(draft);
            recorder.dropDraft(draft);
            ReportFiles.delete(reports.resolve(EvidenceDirectory.nameOf(draft.id())));
            ReportFiles.delete(reports.resolve(draft.reproducer().orElseThrow().file()));
          }
        });
  }

  void record(String name, Area area, Plan plan, Trial trial, int replays, int replayFailures) {
    remember(trial.failures());
    trial.failures().forEach(failure -> reported.add(failure.findingId()));
    areasWithFindings.add(area.id());
    recorder.unlessFinished(
        () -> {
          dropDrafts(named(name));
          recorder.record(resultOf(name, plan, trial, replays, replayFailures));
        });
  }

  private Result resultOf(String name, Plan plan, Trial trial, int replays, int replayFailures) {
    String id = PlanFile.PREFIX + name;
    // The plan of an earlier exploration may be the better one, or the user's by now.
    String file =
        IntStream.iterate(1, number -> number + 1)
            .mapToObj(
                number ->
                    ReportsDirectory.PLANS
                        + "/"
                        + name
                        + (number == 1 ? "" : "-" + number)
                        + PlanFile.EXTENSION)
            .filter(each -> !Files.exists(reports.resolve(each), LinkOption.NOFOLLOW_LINKS))
            .findFirst()
            .orElseThrow();
    String text = secrets.hide(plan.text());
    ReportFiles.write(
        reports.resolve(file),
        "# "
            + Text.shortened(
                Text.printable(secrets.hide(Text.firstLine(trial.outcome().message(List.of())))),
                200)
            + "\n"
            + text);
    keep(trial.evidence(), reports.resolve(EvidenceDirectory.nameOf(id)));
    return new Result(id, entry(id), trial.facts())
        .with(new Reproducer(file, text, plan.steps().size(), replays, replayFailures));
  }

  private static void keep(Path evidence, Path target) {
    try (Stream<Path> files = Files.isDirectory(evidence) ? Files.walk(evidence) : Stream.empty()) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        try (OutputStream copy = ReportFiles.open(target.resolve(evidence.relativize(file)))) {
          Files.copy(file, copy);
        }
      }
    } catch (IOException e) {
      throw new KitException("cannot write " + target + ": " + e, e);
    }
  }

  private static CatalogueEntry entry(String id) {
    return new CatalogueEntry(id, CLASS_NAME, "", Set.of(CatalogueEntry.Trait.SELECTED));
  }

  /** An area has a verdict of its own unless findings stand for it. */
  synchronized void recordArea(Area area, long plans, Fact.NotChecked ifNoPlanRan) {
    List<Note> notes =
        new ArrayList<>(List.of(new Note(Text.count(plans, "plan") + " gave no finding", false)));
    warnings.getOrDefault(area.id(), Map.of()).entrySet().stream()
        .limit(10)
        .forEach(
            warning ->
                notes.add(
                    new Note(
                        Text.count(warning.getValue(), "plan") + " " + warning.getKey(), true)));
    if (areasWithFindings.contains(area.id()) && canRun(area)) {
      notes.stream()
          .filter(Note::warning)
          .forEach(
              note -> console.print(Console.Level.WARN, secrets.hide(area.id() + ": " + note)));
    } else {
      Facts facts =
          plans == 0
              ? declined.getOrDefault(area.id(), List.of()).stream()
                  .findFirst()
                  .orElse(Facts.of(ifNoPlanRan))
              : new Facts(List.of(), List.of(), notes, Duration.ZERO);
      recorder.record(
          new Result(area.id(), entry(area.id()), unavailable.getOrDefault(area.id(), facts)));
    }
  }
}
