package io.github.commskit.internal.model;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Fields;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What the ranks of a job do together. */
record CollectiveRules(JobRules jobs, IntFunction<Payload> payloads) {

  static String traitOf(int bytes) {
    return bytes == 0 ? "empty" : bytes > 4096 ? "large" : "";
  }

  /** These have no {@code comm=} in the rank protocol. */
  static void requireFirst(Team team, Step step) {
    InvalidStep.unless(
        team.number == 0,
        () -> "this `" + step.verb().word() + "` works only in a plan's first communicator");
  }

  Request begin(int rank, Step step) {
    Team team = jobs.joined(rank, step);
    Optional<List<Integer>> among = step.arguments().ranks("among");
    List<Integer> group =
        among
            .map(ranks -> ranks.stream().sorted(Comparator.comparing(team::placeOf)).toList())
            .orElseGet(
                () ->
                    team.members.stream()
                        .filter(
                            member ->
                                !step.arguments()
                                    .ranks("exclude")
                                    .orElse(List.of())
                                    .contains(member))
                        .toList());
    InvalidStep.unless(
        group.contains(rank),
        () -> Text.rank(rank) + " is not among the ranks of this `" + step.verb().word() + "`");
    Stream.concat(group.stream(), step.arguments().ranks("exclude").orElse(List.of()).stream())
        .forEach(team::placeOf);
    if (step.verb() == Verb.ALLGATHER || among.isPresent()) {
      requireFirst(team, step);
    }
    Optional<Team.Round> begun = team.nextRound(rank, group);
    requireItsTurn(team, rank, step, group);
    Team.Round round =
        begun.orElseGet(
            () ->
                new Team.Round(
                    step.by(List.of(rank))
                        .with(step.arguments().with(Arguments.SUBJECT, team.name)),
                    group,
                    new HashMap<>(),
                    new HashMap<>()));
    Optional<Team> child = step.arguments().find("as").map(name -> childOf(name, round));
    if (begun.isEmpty()) {
      team.rounds.computeIfAbsent(group, key -> new ArrayList<>()).add(round);
    }
    team.use();
    team.inDoubt |= (team.shrunk && step.verb() != Verb.SHRINK) || step.verb() == Verb.ENQUEUE;
    team.shrunk |= step.verb() == Verb.SHRINK;
    team.hasQueuedWork |= step.verb() == Verb.ENQUEUE;
    Payload own = payloads.apply(step.size());
    Fields subset =
        among.isEmpty()
            ? Fields.NONE
            : Fields.NONE.with("ranks", group.stream().map(team::placeOf).toList());
    Request request =
        jobs.request(rank, step, team, () -> fieldsOf(step, team, child, own).with(subset));
    round.entered().put(rank, request);
    round.data().put(rank, own);
    request.trait = ((among.isPresent() ? "group " : "") + traitOf(own.size())).strip();
    request.ready = () -> round.isFull() && team.isFormed();
    request.wants =
        () ->
            group.stream()
                .filter(member -> !round.entered().containsKey(member))
                .map(member -> round.step().by(List.of(member)))
                .toList();
    demand(request, round);
    child.ifPresent(made -> enterChild(request, team, made));
    return request;
  }

  private static void requireItsTurn(Team team, int rank, Step step, List<Integer> group) {
    team.nextRound(rank, group)
        .map(Team.Round::step)
        .ifPresent(
            first ->
                InvalidStep.unless(
                    matches(first, step),
                    () ->
                        Text.rank(first.ranks().get(0))
                            + " is at `"
                            + first.by(List.of()).leftOpen(false).text(0)
                            + "`, and all must make the same collective"));
    // Collectives of groups that overlap must come in one order on all ranks.
    team.rounds.keySet().stream()
        .filter(other -> other.contains(rank) && !other.equals(group))
        .flatMap(other -> team.nextRound(rank, other).stream())
        // A shrink may be the way out of a collective that is stuck, but not out of another shrink.
        .filter(earlier -> step.verb() != Verb.SHRINK || earlier.step().verb() == Verb.SHRINK)
        .findFirst()
        .ifPresent(
            earlier -> {
              throw new InvalidStep(
                  Text.rank(rank)
                      + " must first enter the `"
                      + earlier.step().verb().word()
                      + "` of "
                      + Text.ranks(earlier.members()));
            });
  }

  private static boolean matches(Step first, Step next) {
    return first.verb() == next.verb()
        && first.size() == next.size()
        && first.arguments().has("among") == next.arguments().has("among")
        && (first.verb() != Verb.SHRINK
            || Stream.of("as", "abort")
                .allMatch(key -> first.arguments().find(key).equals(next.arguments().find(key))));
  }

  private Team childOf(String name, Team.Round round) {
    Team child =
        jobs.find(name)
            .filter(
                known -> known.origin.filter(origin -> origin.step() == round.step()).isPresent())
            .orElseGet(() -> jobs.add(name));
    child.origin = Optional.of(round);
    return child;
  }

  private static void enterChild(Request request, Team parent, Team child) {
    Team.Round round = child.origin.orElseThrow();
    child.members.add(request.rank);
    child.members.sort(
        Comparator.comparing(
                (Integer member) ->
                    Objects.requireNonNull(round.entered().get(member))
                        .arguments()
                        .number("key", 0))
            .thenComparing(parent::placeOf));
    child.ranks.add(request.rank);
    child.entered.add(request.rank);
    if (parent.nonblocking.contains(request.rank)) {
      child.nonblocking.add(request.rank);
    }
    child.set(request.rank, Team.State.JOINING);
    request.onOk = answer -> child.set(request.rank, Team.State.JOINED);
    request.onError =
        () -> Stream.of(parent, child).forEach(team -> team.set(request.rank, Team.State.FAILED));
  }

  private static Fields fieldsOf(Step step, Team team, Optional<Team> child, Payload own) {
    // A rank that gets no child must name a number all the same.
    Fields as =
        Fields.NONE.with("as", child.map(made -> made.number).orElse(team.number == 15 ? 14 : 15));
    return switch (step.verb()) {
      case ALLGATHER -> Fields.NONE.with("data", own.bytes());
      case ALLREDUCE -> Fields.NONE.with("data", Payload.sumOf(List.of(own)));
      case SPLIT ->
          child
              .map(made -> as.with("color", made.number))
              .orElse(as)
              .with("key", step.arguments().number("key", 0));
      case SHRINK ->
          (step.arguments().has("abort") ? as.with("abort", 1) : as)
              .with(
                  "exclude",
                  step.arguments().ranks("exclude").orElseThrow().stream()
                      .map(team::placeOf)
                      .toList());
      default -> Fields.NONE;
    };
  }

  private static void demand(Request request, Team.Round round) {
    Verb verb = request.verb();
    boolean mayBeEarly =
        verb == Verb.ENQUEUE
            || verb == Verb.SHRINK
            || (verb == Verb.ALLGATHER && request.step.size() == 0)
            || (verb == Verb.SPLIT && !request.arguments().has("as"));
    if (!mayBeEarly) {
      request.mustWait(
          verb == Verb.BARRIER ? "barrier-holds" : "collective-needs-all",
          "before all of its ranks had entered it");
      request.hasAllItNeeds = round::isFull;
    }
    if (verb == Verb.ALLGATHER) {
      request.check =
          answer ->
              request.wrongData(
                  "allgather-data",
                  Payload.difference(
                      answer.bytes("data"),
                      Payload.joined(
                          round.members().stream()
                              .flatMap(member -> Stream.ofNullable(round.data().get(member))))));
    } else if (verb == Verb.ALLREDUCE) {
      request.check =
          answer ->
              request.wrongData(
                  "allreduce-data",
                  Payload.difference(answer.bytes("data"), Payload.sumOf(round.data().values())));
    }
  }
}
