package io.github.commskit.internal.explore;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.generate.PlanSource;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Reason;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.report.Console;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.settings.Schedule;
import io.github.commskit.internal.settings.Settings;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Searches until the budget is used up, and stops for each new finding to shrink its plan. */
public final class Exploration {
  /** After these the kit or the rank program is taken to be broken. */
  private static final int MOST_ERRORS = 3;

  /** Of the sightings of one finding. They wait in the reports, until the search is over. */
  private static final int MOST_PUT_OFF = 3;

  private final Run run;
  private final Settings settings;
  private final Workers workers;
  private final Console console;
  private final Steering steering = new Steering();
  private final Findings findings;
  private final Progress progress;
  private final Set<String> causes = new HashSet<>();
  private final Map<Sighting, Triage> putOff = new LinkedHashMap<>();
  private int errors;

  public Exploration(
      Run run, Settings settings, Workers workers, Recorder recorder, Console console) {
    this.run = run;
    this.settings = settings;
    this.workers = workers;
    this.console = console;
    this.findings = new Findings(settings, recorder, console);
    this.progress = new Progress(settings.plans(), recorder, console);
  }

  public void explore() {
    Schedule schedule = settings.schedule();
    List<Area> areas = Areas.of(run, settings);
    Setup largest =
        new Setup(schedule.ranks(), schedule.ranksPerHost(), Optional.empty(), false, Map.of());
    long seed = schedule.seed() + 1_000_003L * (schedule.selection().shard() - 1);
    SeriesQueue queue =
        new SeriesQueue(
            areas.stream()
                .map(area -> new PlanSource(area, largest, settings.plans().vary(), seed))
                .toList(),
            findings::canRun);
    Search search = new Search(run, schedule.timing(), queue, steering, progress, findings);
    for (boolean anyLeft = true; anyLeft && errors < MOST_ERRORS && !progress.isOver(); ) {
      long before = areas.stream().mapToLong(progress::plansIn).sum();
      List<Sighting> met = search.round(workers, schedule.ranks());
      met.stream()
          .filter(sighting -> sighting.trial().isCertain())
          .forEach(sighting -> findings.recordDraft(sighting, sighting.plan(), sighting.trial()));
      met.forEach(sighting -> progress.pausedFor(() -> take(sighting)));
      anyLeft = areas.stream().mapToLong(progress::plansIn).sum() > before;
    }
    putOff.forEach((sighting, triage) -> progress.pausedFor(() -> settle(sighting, triage)));
    String tooManyErrors = "the exploration ended early, after " + errors + " errors";
    if (errors >= MOST_ERRORS) {
      console.print(Console.Level.ERROR, tooManyErrors);
    }
    for (Area area : Areas.all(run)) {
      if (areas.contains(area)) {
        findings.recordArea(
            area,
            progress.plansIn(area),
            new Fact.NotChecked(
                Reason.MACHINE,
                errors >= MOST_ERRORS
                    ? tooManyErrors
                    : "none of its plans ran in time; raise comms.budget"));
      } else if (area.stack().usesRdma()) {
        findings.recordArea(
            area,
            0,
            new Fact.NotChecked(
                Reason.SWITCHED_OFF, "guests are explored only with -Dcomms.rdma=guest"));
      }
    }
  }

  /** A rare race shrinks badly, and another plan may show the same finding every time. */
  private void take(Sighting sighting) {
    Area area = sighting.area();
    Replays replays = new Replays(run, area, area.stack().usesRdma() ? 1 : workers.atOnce());
    Triage triage =
        new Triage(sighting, replays, settings.schedule().timing(), findings, steering, console);
    Trial trial = sighting.trial();
    if (trial.isCertain()
        && !findings.knowsAllOf(trial.failures())
        && putOff.keySet().stream().filter(earlier -> idOf(earlier).equals(idOf(sighting))).count()
            < MOST_PUT_OFF
        && !triage.replaysWell()) {
      putOff.put(sighting, triage);
    } else {
      settle(sighting, triage);
    }
  }

  private static String idOf(Sighting sighting) {
    return sighting.trial().failures().get(0).findingId();
  }

  private void settle(Sighting sighting, Triage triage) {
    try (Trial trial = sighting.trial()) {
      Area area = sighting.area();
      if (sighting.leaked().isEmpty() && trial.failures().isEmpty()) {
        errors++;
        if (causes.add(Text.withoutNumbers(Text.firstLine(trial.outcome().message(List.of()))))) {
          findings.record("error-" + causes.size(), area, sighting.plan(), trial, 0, 0);
        }
      } else if (sighting.leaked().isEmpty()
          ? !findings.knowsAllOf(trial.failures())
          : !steering.expectsLeak(Steering.signsOf(sighting.plan(), area.stack()))) {
        if (triage.run(progress.extraTime())) {
          progress.countFinding();
        } else {
          steering.checkedInVain(sighting.leaked());
        }
      }
      findings.dropDraft(sighting);
    }
  }
}
