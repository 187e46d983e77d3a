package io.github.commskit.internal.explore;

import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.generate.PlanSource;
import io.github.commskit.internal.generate.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Hands out series from each area in turn, and one at a time of those in guests. Thread-safe. */
final class SeriesQueue {
  /** The one that has waited longest is first. */
  private final List<PlanSource> sources;

  private final Predicate<Area> canRun;
  private final List<Series> interrupted = new ArrayList<>();
  private boolean guestsAreTaken;

  SeriesQueue(List<PlanSource> sources, Predicate<Area> canRun) {
    this.sources = new ArrayList<>(sources);
    this.canRun = canRun;
  }

  /** Nothing if no area can have one now. Give each back. */
  synchronized Optional<Series> take() {
    Optional<Series> next =
        interrupted.stream().filter(series -> isFree(series.area())).findFirst();
    next.ifPresent(interrupted::remove);
    next = next.or(this::fromTheNextSource);
    guestsAreTaken |= next.filter(series -> series.area().stack().usesRdma()).isPresent();
    return next;
  }

  private Optional<Series> fromTheNextSource() {
    Optional<PlanSource> next =
        sources.stream().filter(source -> isFree(source.area())).findFirst();
    next.ifPresent(
        source -> {
          sources.remove(source);
          sources.add(source);
        });
    return next.map(PlanSource::next);
  }

  private boolean isFree(Area area) {
    return canRun.test(area) && !(guestsAreTaken && area.stack().usesRdma());
  }

  /** The plans that it has left come first. */
  synchronized void giveBack(Series series) {
    guestsAreTaken &= !series.area().stack().usesRdma();
    if (!series.plans().isEmpty()) {
      interrupted.add(series);
    }
  }
}
