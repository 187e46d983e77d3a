package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Makes one plan from a seed, by moves that the model says are possible. */
public final class Generator {
  private static final int MOST_TRIES_PER_STEP = 6;
  private static final int MOST_COMPLETIONS = 16;

  private final Setup setup;
  private final Random random;
  private final Mix mix;
  private final Draft draft;
  private final FaultSteps faults;
  private final Choices choose;
  private final RequestSteps requests;
  private final JobMoves jobs;
  private final LinkMoves links;

  private Generator(Area area, Setup setup, long seed) {
    this.setup = setup;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.mix = Mix.choose(random, area, setup);
    this.draft = new Draft(area, setup);
    this.faults = new FaultSteps(area, draft, random);
    this.choose = new Choices(random, mix, draft);
    this.requests = new RequestSteps(setup, random, mix, draft, choose, faults);
    this.jobs = new JobMoves(setup, random, mix, draft, choose, requests);
    this.links = new LinkMoves(area, setup, random, mix, draft, choose, requests);
  }

  public static Plan generate(Area area, Setup setup, long seed) {
    Generator generator = new Generator(area, setup, seed);
    for (int rank : generator.mix.focus()) {
      generator.faults.addForGood(generator.mix.lasting(), FaultChoice.Target.anywhere(rank, rank));
    }
    return generator.write(generator.draft.steps().size());
  }

  /** It starts as the given plan does, and goes on in another way. */
  public static Plan vary(Area area, Plan plan, long seed) {
    Generator generator = new Generator(area, plan.setup(), seed);
    int size = plan.steps().size();
    plan.steps()
        .subList(0, size - generator.random.nextInt(size / 2 + 1))
        .forEach(generator.faults::copy);
    return generator.write(Math.max(0, Math.min(size, 30) - generator.mix.length() / 2));
  }

  private Plan write(int moreSteps) {
    int length = mix.length() + moreSteps;
    for (int tries = 0;
        draft.steps().size() < length && tries < MOST_TRIES_PER_STEP * length;
        tries++) {
      faults.undoThoseDue();
      boolean idle =
          draft.state().jobs().isEmpty() && draft.state().listenersAndConnections().isEmpty();
      Mix.Move move = choose.pick(mix.moves());
      make(
          idle && move != Mix.Move.FAULT
              ? choose.pick(
                  mix.moves().stream()
                      .filter(each -> each == Mix.Move.JOB || each == Mix.Move.LINK)
                      .toList())
              : move);
    }
    if (mix.completes()) {
      faults.endForGood();
      for (int tries = 0; tries < MOST_COMPLETIONS; tries++) {
        advance(true);
      }
    }
    return new Plan(setup, draft.steps());
  }

  private void make(Mix.Move move) {
    switch (move) {
      case JOB -> jobs.job();
      case LINK -> links.link();
      case ADVANCE -> advance(!mix.readsLate());
      case FAULT -> fault();
      case REPEAT -> requests.repeat();
      case FINALIZE ->
          requests.add(Step.of(choose.rankAmong(setup.all()), Verb.FINALIZE, Arguments.NONE));
      case WRITE, READ, CLOSE, CONNECT_AGAIN -> links.onLinks(move);
      case ABORT, LEAVE, LEAVE_ALL ->
          choose
              .any(draft.state().jobs())
              .ifPresent(
                  job ->
                      requests.add(
                          Step.of(
                              move == Mix.Move.LEAVE_ALL
                                  ? choose.free(job.ranks())
                                  : List.of(choose.rankAmong(job.ranks())),
                              move == Mix.Move.ABORT ? Verb.ABORT : Verb.LEAVE,
                              Arguments.about(job.name()),
                              false)));
      default -> choose.any(draft.state().workingJobs()).ifPresent(job -> jobs.inJob(move, job));
    }
  }

  /** Takes a step that something waits for. */
  private void advance(boolean reading) {
    List<Step> wanted =
        draft.state().wanted().stream()
            .filter(step -> choose.isFree(step.ranks().get(0)))
            .filter(
                step ->
                    reading
                        || (step.verb() != Verb.RECV && step.verb() != Verb.READ)
                        || random.nextInt(8) == 0)
            .toList();
    choose
        .any(wanted)
        .map(
            step ->
                step.verb() == Verb.SEND && random.nextInt(3) == 0 ? requests.nearly(step) : step)
        .ifPresent(
            step ->
                requests.add(
                    step.verb() == Verb.CONNECT || step.verb() == Verb.ACCEPT
                        ? links.named(step)
                        : !wanted.contains(step)
                            ? step
                            : step.by(
                                choose.entering(
                                    wanted.stream()
                                        .filter(other -> other.by(step.ranks()).equals(step))
                                        .map(other -> other.ranks().get(0))
                                        .toList()))));
  }

  private void fault() {
    int rank = random.nextInt(4) == 0 ? choose.pick(setup.all()) : choose.pick(mix.focus());
    faults.add(
        List.of(choose.pick(mix.faults())),
        FaultChoice.Target.anywhere(rank, choose.peerOf(rank, setup.all())));
  }
}
