package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** Adds requests to a plan that is being written, some with a fault before or a repeat after. */
final class RequestSteps {
  private static final Set<Verb> OPEN_A_LISTENER = Set.of(Verb.LISTEN, Verb.ROOT, Verb.JOIN);
  private static final Set<Verb> REPEATABLE =
      Set.of(Verb.SEND, Verb.WRITE, Verb.ALLGATHER, Verb.BARRIER, Verb.ALLREDUCE, Verb.EXCHANGE);

  private final Setup setup;
  private final Random random;
  private final Mix mix;
  private final Draft draft;
  private final Choices choose;
  private final FaultSteps faults;
  private Optional<Step> lastRequest = Optional.empty();

  RequestSteps(
      Setup setup, Random random, Mix mix, Draft draft, Choices choose, FaultSteps faults) {
    this.setup = setup;
    this.random = random;
    this.mix = mix;
    this.draft = draft;
    this.choose = choose;
    this.faults = faults;
  }

  /**
   * A fault that comes just before a request, at one of its ends, is likely to meet it. Requests
   * that move data get more, since they have more places to stop at.
   */
  boolean add(Step step) {
    boolean aimed =
        !step.ranks().isEmpty()
            && !mix.faults().isEmpty()
            && !faults.haveEnded()
            && step.verb() != Verb.CLOSE
            && random.nextDouble() < mix.aimed() * (REPEATABLE.contains(step.verb()) ? 1.6 : 0.8);
    if (aimed) {
      int rank = choose.pick(step.ranks());
      int peer =
          step.arguments()
              .number("to", step.arguments().number("from", choose.peerOf(rank, setup.all())));
      faults.add(
          random.nextBoolean() ? mix.faults() : List.of(choose.pick(mix.faults())),
          FaultChoice.Target.of(step.verb(), rank, peer, random.nextInt(3) > 0));
    }
    boolean taken = addAsItIs(step);
    // A second one like it may overtake the first, while the fault lasts or just after. A held
    // rank goes on at once, so only the first is of use there.
    boolean racing = mix.faults().contains(Verb.HOLD);
    if (taken && aimed && REPEATABLE.contains(step.verb()) && (random.nextInt(3) > 0 || racing)) {
      if (random.nextBoolean() && !racing) {
        faults.undoAll();
      }
      repeat();
      // The same race again, one call further into the request.
      while (random.nextInt(4) > 0 && faults.holdOneCallLater() && addAsItIs(step)) {
        repeat();
      }
    }
    return taken;
  }

  private boolean addAsItIs(Step step) {
    boolean races = mix.scattered() > 0 && random.nextInt(8) == 0;
    boolean taken =
        draft.add(
            step.with(
                    step.arguments()
                        .withFlag("nonblocking", step.verb() == Verb.JOIN && mix.nonblocking()))
                .leftOpen(races));
    if (taken && REPEATABLE.contains(step.verb())) {
      lastRequest = Optional.of(step);
    } else if (taken
        && mix.silentPeers()
        && !faults.haveEnded()
        && OPEN_A_LISTENER.contains(step.verb())) {
      draft.add(
          Step.of(choose.pick(step.ranks()), Verb.STRAY, Arguments.NONE.with("STRAY", "silent")));
    }
    return taken;
  }

  /** The last request again, or one that differs from it in one thing. */
  void repeat() {
    lastRequest
        .map(
            step ->
                random.nextBoolean() && step.ranks().stream().allMatch(choose::isFree)
                    ? step
                    : nearly(step))
        .filter(step -> step.ranks().stream().allMatch(choose::isFree))
        .ifPresent(this::addAsItIs);
  }

  /** With another tag, size or sender, which a stack may take for the same. */
  Step nearly(Step step) {
    Arguments arguments = step.arguments();
    int rank = step.ranks().get(0);
    if (step.verb() == Verb.SEND && (!choose.isFree(rank) || random.nextInt(3) == 0)) {
      return choose
          .any(
              setup.all().stream()
                  .filter(other -> other != rank && other != arguments.number("to"))
                  .toList())
          .map(other -> step.by(List.of(other)))
          .orElse(step);
    } else if (step.verb() == Verb.SEND && random.nextInt(3) > 0) {
      return step.with(
          arguments.with("tag", (arguments.number("tag", 0) + 1) % Math.max(2, mix.tags())));
    }
    return step.verb() == Verb.BARRIER
        ? step
        : step.with(arguments.with("size", choose.pick(mix.sizes())));
  }
}
