package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    List<Step> ends = begin(kinds, target);
    int due = draft.steps().size() + Mix.pick(random, List.of(1, 1, 1, 2, 2, 3, 5, 8));
    ends.forEach(undoing -> undoings.put(undoing, due));
  }

  /** The kit ends these with the plan. */
  void addForGood(List<Verb> kinds, FaultChoice.Target target) {
    begin(kinds, target);
  }

  private List<Step> begin(List<Verb> kinds, FaultChoice.Target target) {
    List<Step> ends = new ArrayList<>();
    for (Verb kind : kinds) {
      Step fault = FaultChoice.of(kind, target.forFault(kind), random, area);
      int rank = fault.ranks().get(0);
      Step undoing =
          kind == Verb.KILL
              ? Step.of(rank, Verb.RESTART, Arguments.NONE)
              : Step.of(rank, Verb.UNDO, Arguments.NONE.with("FAULT", kind.word()));
      if (!undoings.containsKey(undoing)
          && !ends.contains(undoing)
          && draft.add(fault)
          && lasts(fault)) {
        ends.add(undoing);
      }
    }
    return ends;
  }

  private static boolean lasts(Step fault) {
    return fault.verb() != Verb.STRAY
        || fault.arguments().has("stay")
        || fault.arguments().text("STRAY").equals("silent");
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
        draft.add(undoing);
      }
    }
  }
}
