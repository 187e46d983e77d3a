package io.github.commskit.internal.model;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** A plan on a stack that is only imagined: what is valid, and what could come next. */
public final class DryRun {
  private final Setup setup;
  private final Interpreter interpreter;

  /**
   * Something that ranks hold: a job with its working members, or a listener or connection with its
   * rank.
   */
  public record Held(String name, Verb madeBy, List<Integer> ranks) {}

  public DryRun(Setup setup, Stack stack) {
    this.setup = setup;
    this.interpreter = new Interpreter(setup, stack, new IdealStack(this::model), Forecast.NONE, 0);
  }

  /** With all of its steps that are valid, and with its end. */
  public static DryRun of(Plan plan, Stack stack) {
    DryRun run = new DryRun(plan.setup(), stack);
    plan.steps().forEach(run::take);
    run.interpreter.finish();
    return run;
  }

  /** The reason why a step is not valid, by the index of the first such step. */
  public static Optional<Map.Entry<Integer, String>> firstInvalid(Plan plan, Stack stack) {
    DryRun run = new DryRun(plan.setup(), stack);
    for (int index = 0; index < plan.steps().size(); index++) {
      for (String reason : run.take(plan.steps().get(index)).values()) {
        return Optional.of(Map.entry(index, reason));
      }
    }
    return Optional.empty();
  }

  /** The plan without what is not valid in it. */
  public static Plan repaired(Plan plan, Stack stack) {
    DryRun run = new DryRun(plan.setup(), stack);
    List<Step> kept = new ArrayList<>();
    for (Step step : plan.steps()) {

      Set<Integer> leftOut = run.take(step).keySet();
      if (leftOut.isEmpty() || leftOut.size() < step.ranks().size()) {
        kept.add(
            run.asTaken(
                step.by(step.ranks().stream().filter(rank -> !leftOut.contains(rank)).toList())));
      }
    }
    // A step may have ended a request before it was found to be invalid.
    return kept.equals(plan.steps()) ? plan : repaired(plan.with(kept), stack);
  }

  Model model() {
    return interpreter.model();
  }

  /** Gives the ranks for which the step is not valid, each with the reason. */
  public Map<Integer, String> take(Step step) {
    return interpreter.run(step);
  }

  public Forecast forecast() {
    return interpreter.forecast();
  }

  public List<String> trace() {
    return interpreter.trace();
  }

  public int openRequests() {
    return model().open().size();
  }

  public boolean isWaiting(int rank) {
    return model().openOf(rank).stream().anyMatch(request -> !model().isDue(request));
  }

  /**
   * The step just taken. A request that waits is left open anyway, and a reader should see that.
   */
  public Step asTaken(Step step) {
    return step.leftOpen(step.leftOpen() || step.ranks().stream().anyMatch(this::isWaiting));
  }

  public boolean isDead(int rank) {
    return model().isDead(rank);
  }

  public boolean isInAJob(int rank) {
    return !model().jobs().heldBy(rank).isEmpty();
  }

  /** Each job that somebody holds, with those who hold it. */
  public List<Held> jobs() {
    return jobsWith(Team::isHeldBy);
  }

  /** Each job with those who can work in it. */
  public List<Held> workingJobs() {
    return jobsWith(
        (team, rank) ->
            team.stateOf(rank) == Team.State.JOINED || team.stateOf(rank) == Team.State.BUSY);
  }

  private List<Held> jobsWith(BiPredicate<Team, Integer> chosen) {
    return model().jobs().teams().stream()
        .map(
            team ->
                new Held(
                    team.name,
                    Verb.ROOT,
                    team.members.stream().filter(rank -> chosen.test(team, rank)).toList()))
        .filter(job -> !job.ranks().isEmpty())
        .toList();
  }

  public List<Held> listenersAndConnections() {
    return model().transports().open().stream()
        .map(end -> new Held(end.name, end.madeBy, List.of(end.rank)))
        .toList();
  }

  /** The joins that are missing, and the steps that a request or a message waits for. */
  public List<Step> wanted() {
    return Stream.of(
            model().jobs().teams().stream()
                .filter(team -> !team.closing)
                .flatMap(
                    team ->
                        team.members.stream()
                            .filter(rank -> JobRules.awaits(team, rank))
                            .map(rank -> Step.of(rank, Verb.JOIN, Arguments.about(team.name)))),
            model().open().stream().flatMap(request -> request.wants.get().stream()),
            model().jobs().teams().stream()
                .filter(team -> !team.closing)
                .flatMap(MessageRules::unread),
            model().transports().wanted(setup))
        .flatMap(steps -> steps)
        .filter(step -> !isDead(step.ranks().get(0)))
        .distinct()
        .toList();
  }

  /** A plan is checked against these before its stack is known. They differ in what may wait. */
  public static List<Stack> kindsOfStacks() {
    List<String> all = allWords();
    return Stream.of(
            List.<String>of(),
            List.of("abort"),
            List.of("abort", "deadline"),
            List.of("peer-loss"),
            List.of("abort", "peer-loss"))
        .map(lacking -> all.stream().filter(word -> !lacking.contains(word)).toList())
        .flatMap(
            can ->
                Stream.of(can, Stream.concat(can.stream(), Stream.of("join-needs-rdma")).toList()))
        .map(DryRun::stackThatOffers)
        .toList();
  }

  public static Stack stackThatOffersAll() {
    return stackThatOffers(allWords());
  }

  private static List<String> allWords() {
    return Stream.concat(
            Stream.of(Capability.values())
                .filter(capability -> capability != Capability.ROOT)
                .map(Text::word),
            Stream.of("batch", "flush", "finalize"))
        .toList();
  }

  public static Stack stackThatOffers(List<String> can) {
    return new DeclaredStack(
        new HelloReply(
            "",
            "",
            can,
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            Optional.of("nccl-2.27.3"),
            Optional.empty(),
            ""),
        Optional.empty());
  }
}
