package io.github.commskit.internal.leak;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides from snapshots alone what a rank has leaked. Things are followed by identity, so one that
 * closes never makes up for another that stays.
 */
final class LeakRules {
  static final int LEAST_ROUNDS = 2;
  static final int ROUNDS_TO_PROVE_GROWTH = 3;

  /** Enough for what grows in every second round. */
  static final int MOST_ROUNDS = 2 * ROUNDS_TO_PROVE_GROWTH;

  private LeakRules() {}

  /**
   * What the episodes have left at one moment.
   *
   * @param kept is a leak if it stays: the excess of the first round that has any
   * @param suspects all that {@code kept} was chosen from; the rank has time to release them
   * @param mayBeReplaced whether another round could show that all of it replaces its like
   * @param allowed is let pass, because the run with no fault keeps as much
   * @param replacing is let pass, because an earlier round's like lasted and was then released
   * @param unproven threads, files and the like, which have not grown in enough rounds
   * @param growing whether any of those are from the last two rounds
   */
  record Judgement(
      Resources kept,
      Resources suspects,
      boolean mayBeReplaced,
      Resources allowed,
      Resources replacing,
      Resources unproven,
      boolean growing) {}

  static Judgement judge(LeakHistory history, ResourceSnapshot now) {
    Resources allowance = allowance(history, now);
    List<ResourceSnapshot> rounds =
        history.rounds().stream().filter(round -> round.start() == now.start()).toList();
    if (rounds.isEmpty()) {
      return judgeRestarted(history, now);
    }
    List<Resources> excess = new ArrayList<>();
    Resources allowed = Resources.NONE;
    Resources replacing = Resources.NONE;
    for (int round = 0; round < rounds.size(); round++) {
      Resources made = now.held().notIn(rounds.get(round).held()).notIn(history.prepared());
      // An event descriptor is known only by its number, which a later one may take again.
      for (ResourceSnapshot later : rounds.subList(round + 1, rounds.size())) {
        made = made.alsoIn(later.held());
      }
      Resources beyond = made.less(allowance);
      Resources left = beyond.less(replaced(history, rounds, round, now));
      allowed = allowed.isEmpty() ? made.notIn(beyond) : allowed;
      replacing = replacing.plus(beyond.notIn(left));
      excess.add(left);
    }
    Set<String> proven = provenToGrow(excess);
    List<Resources> leaks =
        excess.stream()
            .map(
                left ->
                    left.where(each -> each.kind().oneIsALeak || proven.contains(each.variety())))
            .toList();
    Resources suspects = leaks.stream().reduce(Resources.NONE, Resources::plus);
    int first =
        IntStream.range(0, leaks.size())
            .filter(round -> !leaks.get(round).isEmpty())
            .findFirst()
            .orElse(0);
    Resources unproven = excess.stream().reduce(Resources.NONE, Resources::plus).notIn(suspects);
    return new Judgement(
        suspects.isEmpty() ? Resources.NONE : excess.get(first),
        suspects,
        rounds.size() == 1 && suspects.less(rounds.get(0).held().notIn(now.held())).isEmpty(),
        allowed,
        replacing,
        unproven,
        excess.stream()
            .skip(Math.max(0, excess.size() - 2))
            .anyMatch(left -> !left.alsoIn(unproven).isEmpty()));
  }

  /** What the run with no fault has kept for good. */
  static Resources allowance(LeakHistory history, ResourceSnapshot now) {
    return now.held().alsoIn(history.control()).alsoIn(history.lasting());
  }

  /** Sockets and RDMA objects of an earlier episode that lasted until this one, and no longer. */
  private static Resources replaced(
      LeakHistory history, List<ResourceSnapshot> rounds, int round, ResourceSnapshot now) {
    return rounds
        .get(round)
        .held()
        .strict()
        .notIn(rounds.get(0).held())
        .alsoIn(history.lasting())
        .notIn(now.held());
  }

  private static Set<String> provenToGrow(List<Resources> excess) {
    Map<String, Long> roundsOfGrowth =
        excess.stream()
            .flatMap(left -> left.lenient().varieties().stream())
            .collect(Collectors.groupingBy(variety -> variety, Collectors.counting()));
    roundsOfGrowth.values().removeIf(rounds -> rounds < ROUNDS_TO_PROVE_GROWTH);
    return roundsOfGrowth.keySet();
  }

  /** A new process has no history, so it may hold as much as the old one did before the episode. */
  private static Judgement judgeRestarted(LeakHistory history, ResourceSnapshot now) {
    Resources kept =
        now.held().strict().less(history.rounds().get(0).held()).less(history.prepared());
    return new Judgement(kept, kept, false, Resources.NONE, Resources.NONE, Resources.NONE, false);
  }

  /**
   * The connections of a later run that stand for the kept ones, if it has left none that ended the
   * same way. Whether a killed peer closes or resets depends on what it had not yet read.
   */
  static Resources endedTheOtherWay(
      Resources kept, Resources allowed, Resources before, Resources after) {
    Set<String> sought = kept.where(Resource::isEndedByItsPeer).varieties();
    Resources made = after.notIn(before).where(Resource::isEndedByItsPeer);
    return sought.isEmpty() || made.varieties().stream().anyMatch(sought::contains)
        ? Resources.NONE
        : made.where(thing -> !allowed.varieties().contains(thing.variety()))
            .less(before.notIn(after));
  }

  static ResourceSnapshot withoutSuspects(LeakHistory history, ResourceSnapshot now) {
    return new ResourceSnapshot(now.start(), now.held().notIn(judge(history, now).suspects()));
  }

  /**
   * The sockets and RDMA objects that have come since the check ended.
   *
   * @param cleanRunsSince whether the rank has done more work, which may leave what the warm-up did
   */
  static Resources lateLeak(
      LeakHistory history, ResourceSnapshot atCheck, ResourceSnapshot now, boolean cleanRunsSince) {
    Resources usual =
        cleanRunsSince
            ? history.rounds().get(0).held().alsoIn(atCheck.held()).plus(history.lasting())
            : Resources.NONE;
    return atCheck.start() == now.start()
        ? now.held().strict().notIn(atCheck.held()).less(usual)
        : Resources.NONE;
  }
}
