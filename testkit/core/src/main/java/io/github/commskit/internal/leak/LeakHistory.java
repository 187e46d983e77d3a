package io.github.commskit.internal.leak;

import java.util.List;
import java.util.stream.Stream;

/**
 * The snapshots of one rank during one leak check. The rules are in {@link LeakRules}.
 *
 * @param control what the run with no fault made, whether or not it is still there
 * @param prepared what the preparations made, which may stay
 * @param rounds what the rank held at the start of each run of the episode
 * @param lasting what has outlived a whole timeout, and so is not merely closing late
 */
record LeakHistory(
    Resources control, Resources prepared, List<ResourceSnapshot> rounds, Resources lasting) {
  static final LeakHistory EMPTY =
      new LeakHistory(Resources.NONE, Resources.NONE, List.of(), Resources.NONE);

  LeakHistory withControl(ResourceSnapshot before, ResourceSnapshot after) {
    return new LeakHistory(
        before.start() == after.start() ? after.held().notIn(before.held()) : Resources.NONE,
        prepared,
        rounds,
        lasting);
  }

  LeakHistory withRound(ResourceSnapshot before, ResourceSnapshot afterPreparation) {
    return new LeakHistory(
        control,
        prepared.plus(afterPreparation.held().notIn(before.held())),
        Stream.concat(rounds.stream(), Stream.of(before)).toList(),
        lasting);
  }

  /** Takes the snapshots at the two ends of a wait of one timeout. */
  LeakHistory withLasting(ResourceSnapshot before, ResourceSnapshot after) {
    return withLasting(after.held().alsoIn(before.held()));
  }

  LeakHistory withLasting(Resources more) {
    return new LeakHistory(control, prepared, rounds, lasting.plus(more));
  }
}
