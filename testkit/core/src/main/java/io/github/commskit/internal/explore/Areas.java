package io.github.commskit.internal.explore;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.generate.Area;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.StackSurvey;
import io.github.commskit.internal.settings.IdPattern;
import io.github.commskit.internal.settings.Placement;
import io.github.commskit.internal.settings.Selection;
import io.github.commskit.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the parts of a stack that an exploration covers. */
final class Areas {
  private Areas() {}

  /** Guests are slow, so they take part only if they are asked for, or nothing else is there. */
  static List<Area> of(Run run, Settings settings) {
    List<Area> all = all(run);
    Selection selection = settings.schedule().selection();
    List<String> ids = all.stream().map(Area::id).toList();
    for (IdPattern pattern : selection.includes()) {
      if (pattern.glob().startsWith("explore.")
          && !ids.isEmpty()
          && ids.stream().noneMatch(pattern::matches)) {
        throw new KitException(
            "comms.scenarios: `"
                + pattern.glob()
                + "` matches nothing to explore; the nearest id is "
                + Text.nearest(pattern.glob(), ids));
      }
    }
    // A selection of scenarios in a POM names no area, and is for the other goal.
    boolean named =
        all.stream()
            .anyMatch(
                area -> selection.includes().stream().anyMatch(glob -> glob.matches(area.id())));
    List<Area> chosen =
        all.stream()
            .filter(
                area ->
                    new Selection(
                            named ? selection.includes() : List.of(), selection.excludes(), 1, 1)
                        .takes(List.of(area.id()), false))
            .toList();
    if (chosen.isEmpty()) {
      throw new KitException(
          all.isEmpty()
              ? "the stack declares none of `bootstrap`, `join` and `transport`, so no plan can"
                  + " drive it"
              : "comms.scenarios excludes all that can be explored: " + Text.list(ids));
    }
    List<Area> quick = chosen.stream().filter(area -> !area.stack().usesRdma()).toList();
    return quick.isEmpty() || settings.placement().rdma() == Placement.RdmaChoice.GUEST
        ? chosen
        : quick;
  }

  static List<Area> all(Run run) {
    StackSurvey survey = run.survey();
    List<Area> areas = new ArrayList<>();
    if (survey.stack(Optional.empty()).offers(Capability.JOIN)) {
      areas.add(
          new Area(
              "explore.bootstrap",
              survey.stack(Optional.empty()),
              Optional.empty(),
              false,
              false,
              !run.sharesHosts()));
    }
    for (Capability part : List.of(Capability.TRANSPORT, Capability.COMMUNICATORS)) {
      for (Optional<String> transport : run.catalogue().transportsFor(Set.of(part))) {
        Stack stack = survey.serving(Set.of(part)).stack(transport);
        if (stack.offers(part) && (part == Capability.TRANSPORT || stack.offers(Capability.JOIN))) {
          areas.add(
              new Area(
                  "explore." + Text.word(part) + transport.map("@"::concat).orElse(""),
                  stack,
                  transport,
                  part == Capability.TRANSPORT,
                  part == Capability.COMMUNICATORS,
                  !run.sharesHosts()));
        }
      }
    }
    return areas;
  }
}
