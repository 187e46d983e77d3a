package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Step;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** The random choices of ranks and sizes that suit a mix. */
record Choices(Random random, Mix mix, Draft draft) {
  /** The step with a size, which is left out where it is the usual one. */
  Step sized(Step step) {
    int size = pick(mix.sizes());
    return size == step.size() ? step : step.with(step.arguments().with("size", size));
  }

  /** All of them, or only some. */
  List<Integer> entering(List<Integer> ranks) {
    if (ranks.isEmpty() || random.nextDouble() >= mix.scattered()) {
      return ranks.stream().sorted().toList();
    }
    int first = pick(ranks);
    return ranks.stream().filter(rank -> rank == first || random.nextInt(3) == 0).sorted().toList();
  }

  boolean isFree(int rank) {
    return !draft.state().isDead(rank)
        && (!draft.state().isWaiting(rank) || random.nextDouble() < mix.impatient());
  }

  List<Integer> free(List<Integer> ranks) {
    return ranks.stream().filter(this::isFree).toList();
  }

  int rankAmong(List<Integer> ranks) {
    int favourite = mix.focus().get(random.nextInt(4) == 0 ? mix.focus().size() - 1 : 0);
    return ranks.contains(favourite) && random.nextInt(5) > 0 ? favourite : pick(ranks);
  }

  /** The rank itself if there is no other, which makes the step invalid. */
  int peerOf(int rank, List<Integer> ranks) {
    List<Integer> others = ranks.stream().filter(other -> other != rank).toList();
    return mix.focus().stream()
        .filter(others::contains)
        .findFirst()
        .filter(favourite -> random.nextInt(5) > 0)
        .or(() -> any(others))
        .orElse(rank);
  }

  <T> T pick(List<T> items) {
    return Mix.pick(random, items);
  }

  <T> Optional<T> any(List<T> items) {
    return items.isEmpty() ? Optional.empty() : Optional.of(pick(items));
  }
}
