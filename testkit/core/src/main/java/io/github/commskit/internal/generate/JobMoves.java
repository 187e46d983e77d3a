package io.github.commskit.internal.generate;

import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The moves that make and use jobs and communicators. */
record JobMoves(
    Setup setup, Random random, Mix mix, Draft draft, Choices choose, RequestSteps requests) {
  private static final int MOST_JOBS = 3;

  void job() {
    List<Integer> members =
        new ArrayList<>(
            choose.free(setup.all()).stream()
                .filter(rank -> setup.communicators() || !draft.state().isInAJob(rank))
                .toList());
    if (members.size() < Math.min(2, setup.ranks()) || draft.state().jobs().size() >= MOST_JOBS) {
      return;
    }
    if (random.nextInt(4) == 0) {
      Collections.shuffle(members, random);
      members
          .subList(Math.min(members.size(), 2 + random.nextInt(members.size())), members.size())
          .clear();
    }
    String name = draft.freeName("j");
    Arguments as = Arguments.NONE.with("as", name);
    if (requests.add(
        Step.of(
            members.get(0),
            Verb.ROOT,
            members.equals(setup.all()) ? as : as.with("of", members)))) {
      requests.add(Step.of(choose.entering(members), Verb.JOIN, Arguments.about(name), false));
    }
  }

  void inJob(Mix.Move move, DryRun.Held job) {
    Arguments about = Arguments.about(job.name());
    List<Integer> ranks = choose.free(job.ranks());
    if (ranks.isEmpty()) {
      return;
    }
    // Most data goes one way, so that messages meet each other and their receives.
    int receiver = mix.focus().get(mix.focus().size() - 1);
    int rank =
        move == Mix.Move.RECEIVE && ranks.contains(receiver) && random.nextInt(4) > 0
            ? receiver
            : choose.rankAmong(ranks);
    int peer = choose.peerOf(rank, job.ranks());
    Arguments tagged = mix.tags() == 1 ? about : about.with("tag", random.nextInt(mix.tags()));
    switch (move) {
      case COLLECTIVE -> collective(about, ranks);
      case GROUP -> {
        List<Integer> group =
            job.ranks().stream()
                .filter(member -> member == rank || member == peer || random.nextInt(3) == 0)
                .toList();
        collective(about.with("among", group), choose.free(group));
      }
      case MESSAGE -> requests.add(choose.sized(Step.of(rank, Verb.SEND, tagged.with("to", peer))));
      case RECEIVE -> requests.add(Step.of(rank, Verb.RECV, tagged.with("from", peer)));
      case EXCHANGE ->
          requests.add(
              choose.sized(
                  Step.of(
                      rank,
                      Verb.EXCHANGE,
                      switch (random.nextInt(3)) {
                        case 0 -> about.with("to", peer);
                        case 1 -> about.with("from", peer);
                        default ->
                            about.with("to", peer).with("from", choose.peerOf(rank, job.ranks()));
                      })));
      case SPLIT -> split(about, ranks);
      case SHRINK ->
          requests.add(
              Step.of(
                  choose.entering(ranks.stream().filter(member -> member != peer).toList()),
                  Verb.SHRINK,
                  about
                      .with("as", draft.freeName("j"))
                      .with("exclude", peer)
                      .withFlag("abort", random.nextBoolean()),
                  false));
      case ASK ->
          requests.add(
              Step.of(ranks, random.nextBoolean() ? Verb.MEMBERS : Verb.STATUS, about, false));
      default ->
          requests.add(
              random.nextBoolean()
                  ? Step.of(choose.entering(ranks), Verb.ENQUEUE, about, false)
                  : Step.of(
                      rank, Verb.ENQUEUE, about.with(random.nextBoolean() ? "to" : "from", peer)));
    }
  }

  private void collective(Arguments about, List<Integer> ranks) {
    Verb data = setup.communicators() ? Verb.ALLREDUCE : Verb.ALLGATHER;
    requests.add(
        random.nextBoolean()
            ? Step.of(choose.entering(ranks), Verb.BARRIER, about, false)
            : choose.sized(Step.of(choose.entering(ranks), data, about, false)));
  }

  private void split(Arguments about, List<Integer> ranks) {
    Map<Integer, List<Integer>> byColor = new TreeMap<>();
    choose
        .entering(ranks)
        .forEach(
            rank ->
                byColor
                    .computeIfAbsent(
                        choose.pick(List.of(0, 1, 1, 1, 2)), color -> new ArrayList<>())
                    .add(rank));
    byColor.forEach(
        (color, members) -> {
          Arguments child = color == 0 ? about : about.with("as", draft.freeName("j"));
          members.forEach(
              member ->
                  requests.add(
                      Step.of(
                          member,
                          Verb.SPLIT,
                          random.nextBoolean() ? child : child.with("key", random.nextInt(3)))));
        });
  }
}
