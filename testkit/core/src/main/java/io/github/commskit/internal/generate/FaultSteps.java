package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Adds faults to a plan that is being written, and ends them. */
final class FaultSteps {
  private final Area area;
  private final Draft draft;
  private final Random random;

  /** Each with the number of steps at which it is due. */
  private final Map<Step, Integer> undoings = new LinkedHashMap<>();

  private boolean ended;

  FaultSteps(Area area, Draft draft, Random random) {
    this.area = area;
    this.draft = draft;
    this.random = random;
  }

  /** They come together, and end together. Most are short, and only widen a race. */
  void add(List<Verb> kinds, FaultChoice.Target target) {
    endSoon(begin(kinds, target));
  }

  /** For a step that is given. If it is a fault, it ends like any other. */
  void copy(Step step) {
    if (draft.add(step) && !FaultChoice.HARMLESS.contains(step.verb())) {
      endSoon(undoingOf(step).stream().toList());
    }
  }

  private void endSoon(List<Step> ends) {
    int due = draft.steps().size() + Mix.pick(random, List.of(1, 1, 1, 2, 2, 3, 5, 8));
    ends.forEach(undoing -> undoings.put(undoing, due));
  }

  /** Ends all faults and sets the latest hold anew, if that was the last fault. */
  boolean holdOneCallLater() {
    Optional<Step> later =
        draft.steps().stream()
            .filter(step -> step.verb().isFault())
            .reduce((earlier, last) -> last)
            .filter(
                fault ->
                    fault.verb() == Verb.HOLD
                        && fault.arguments().text("CALL").matches("send|recv"))
            .filter(
                hold ->
                    hold.arguments().number("nth", FaultChoice.MOST_PIECES)
                        < FaultChoice.MOST_PIECES)
            .map(
                hold ->
                    hold.with(hold.arguments().with("nth", hold.arguments().number("nth") + 1)));
    later.ifPresent(
        hold -> {
          undoAll();
          copy(hold);
        });
    return later.isPresent();
  }

  /** The kit ends these with the plan. */
  void addForGood(List<Verb> kinds, FaultChoice.Target target) {
    begin(kinds, target);
  }

  private List<Step> begin(List<Verb> kinds, FaultChoice.Target target) {
    List<Step> ends = new ArrayList<>();
    for (Verb kind : kinds) {
      Step fault = FaultChoice.of(kind, target.forFault(kind), random, area);
      Optional<Step> undoing = undoingOf(fault);
      if (undoing.filter(end -> undoings.containsKey(end) || ends.contains(end)).isEmpty()
          && draft.add(fault)) {
        undoing.ifPresent(ends::add);
      }
    }
    return ends;
  }

  private static Optional<Step> undoingOf(Step step) {
    if (step.verb() == Verb.KILL) {
      return Optional.of(Step.of(step.ranks(), Verb.RESTART, Arguments.NONE, false));
    }
    return Optional.of(step)
        .filter(Step::lasts)
        .map(
            fault ->
                Step.of(
                    fault.ranks(),
                    Verb.UNDO,
                    Arguments.NONE.with("FAULT", fault.verb().word()),
                    false));
  }

  void undoThoseDue() {
    undo(draft.steps().size());
  }

  /** No more come after this, since one would keep the last steps from checking their data. */
  void endForGood() {
    undoAll();
    ended = true;
  }

  boolean haveEnded() {
    return ended;
  }

  void undoAll() {
    undo(Integer.MAX_VALUE);
  }

  private void undo(int steps) {
    for (Step undoing : List.copyOf(undoings.keySet())) {
      if (undoings.getOrDefault(undoing, 0) <= steps) {
        undoings.remove(undoing);
        if (undoing.verb() == Verb.UNDO || draft.state().isDead(undoing.ranks().get(0))) {
          draft.add(undoing);
        }
      }
    }
  }
}
