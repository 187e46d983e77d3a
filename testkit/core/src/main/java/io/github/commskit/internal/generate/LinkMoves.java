package io.github.commskit.internal.generate;

import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The moves that make and use a transport's listeners and connections. */
record LinkMoves(
    Area area,
    Setup setup,
    Random random,
    Mix mix,
    Draft draft,
    Choices choose,
    RequestSteps requests) {
  void link() {
    int owner = choose.rankAmong(setup.all());
    String name = draft.freeName("l");
    List<DryRun.Held> older =
        draft.state().listenersAndConnections().stream()
            .filter(end -> end.ranks().contains(owner))
            .toList();
    if (choose.isFree(owner)
        && requests.add(Step.of(owner, Verb.LISTEN, Arguments.NONE.with("as", name)))) {
      // A program that replaces a listener or a connection closes it once the new one listens.
      if (mix.moves().contains(Mix.Move.CLOSE) && random.nextInt(4) == 0) {
        choose
            .any(older)
            .ifPresent(
                end -> requests.add(Step.of(owner, Verb.CLOSE, Arguments.about(end.name()))));
      }
      List<Step> ends =
          new ArrayList<>(
              List.of(
                  Step.of(choose.peerOf(owner, setup.all()), Verb.CONNECT, Arguments.about(name)),
                  Step.of(owner, Verb.ACCEPT, Arguments.about(name))));
      Collections.shuffle(ends, random);
      // The rest comes later, so that several listeners wait at once.
      ends.subList(0, random.nextDouble() < mix.connectsLate() ? random.nextInt(3) / 2 : 2).stream()
          .filter(end -> choose.isFree(end.ranks().get(0)))
          .forEach(end -> requests.add(named(end)));
    }
  }

  Step named(Step opening) {
    return opening.with(
        opening
            .arguments()
            .with("as", draft.freeName(opening.verb() == Verb.CONNECT ? "out" : "in")));
  }

  void onLinks(Mix.Move move) {
    Verb madeBy =
        move == Mix.Move.WRITE ? Verb.CONNECT : move == Mix.Move.READ ? Verb.ACCEPT : Verb.LISTEN;
    // Closing a connection ends its checks, and closing its listener does not.
    boolean anyEnd = move == Mix.Move.CLOSE && random.nextBoolean();
    choose
        .any(
            draft.state().listenersAndConnections().stream()
                .filter(
                    end -> (anyEnd || end.madeBy() == madeBy) && choose.isFree(end.ranks().get(0)))
                .toList())
        .ifPresent(
            end -> {
              int rank = end.ranks().get(0);
              Arguments about = Arguments.about(end.name());
              boolean batch = area.stack().declares("batch") && random.nextInt(4) == 0;
              switch (move) {
                case WRITE ->
                    requests.add(
                        choose.sized(
                            batch
                                ? Step.of(
                                    rank,
                                    Verb.WRITE_BATCH,
                                    about.with("count", 2 + random.nextInt(3)))
                                : Step.of(rank, Verb.WRITE, about)));
                case READ ->
                    requests.add(
                        batch
                            ? Step.of(rank, Verb.READ_BATCH, about.with("count", 2))
                            : Step.of(rank, Verb.READ, about));
                case CLOSE -> requests.add(Step.of(rank, Verb.CLOSE, about));
                default -> {
                  if (random.nextBoolean()) {
                    requests.add(Step.of(rank, Verb.CLOSE, about));
                  } else if (random.nextBoolean()) {
                    requests.add(Step.of(choose.peerOf(rank, setup.all()), Verb.CHECK, about));
                  }
                  requests.add(
                      named(Step.of(choose.peerOf(rank, setup.all()), Verb.CONNECT, about)));
                }
              }
            });
  }
}
