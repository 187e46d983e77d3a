package io.github.commskit.internal.model;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Fields;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Making, joining and ending jobs. */
final class JobRules {
  private static final int MOST_COMMUNICATORS = 16;

  private final Setup setup;
  private final Map<String, Team> teams = new LinkedHashMap<>();

  JobRules(Setup setup) {
    this.setup = setup;
  }

  Collection<Team> teams() {
    return teams.values();
  }

  List<Team> heldBy(int rank) {
    return teams.values().stream().filter(team -> team.isHeldBy(rank)).toList();
  }

  /** The job that a step names, or the only one that it can mean. */
  Team teamOf(int rank, Step step) {
    Optional<String> name = step.arguments().find(Arguments.SUBJECT);
    if (name.isPresent()) {
      return Optional.ofNullable(teams.get(name.get()))
          .orElseThrow(
              () ->
                  new InvalidStep(
                      "no `root` has made a job `"
                          + name.get()
                          + "`"
                          + InvalidStep.didYouMean(name.get(), teams.keySet())));
    }
    List<Team> possible =
        step.verb() == Verb.JOIN
            ? teams.values().stream().filter(team -> awaits(team, rank)).toList()
            : heldBy(rank);
    InvalidStep.unless(
        !possible.isEmpty(),
        () ->
            Text.rank(rank)
                + (step.verb() == Verb.JOIN
                    ? " has no job to join; make one with `root`"
                    : " is in no job"));
    InvalidStep.unless(
        possible.size() == 1,
        () ->
            "name the job: "
                + String.join(" or ", possible.stream().map(team -> team.name).toList()));
    return possible.get(0);
  }

  static boolean awaits(Team team, int rank) {
    return team.origin.isEmpty()
        && team.members.contains(rank)
        && (team.stateOf(rank) == Team.State.ABSENT || team.stateOf(rank) == Team.State.ROOTED);
  }

  Optional<Team> find(String name) {
    return Optional.ofNullable(teams.get(name));
  }

  Team add(String name) {
    InvalidStep.unless(!teams.containsKey(name), () -> "the name `" + name + "` is taken");
    InvalidStep.unless(
        !setup.communicators() || teams.size() < MOST_COMMUNICATORS,
        () -> "a plan has at most " + MOST_COMMUNICATORS + " communicators before an `end`");
    Team team = new Team(name, setup.communicators() ? teams.size() : 0);
    teams.put(name, team);
    return team;
  }

  /** A request whose error is the end of that rank's part in the job. */
  Request request(int rank, Step step, Team team, Supplier<Fields> fields) {
    Request request = new Request(rank, step, team);
    request.fields =
        () ->
            (setup.communicators() ? Fields.NONE.with("comm", team.number) : Fields.NONE)
                .with(fields.get());
    request.onError = () -> team.set(rank, Team.State.FAILED);
    return request;
  }

  private void requireRoom(int rank, Optional<Team> next) {
    for (Team held : heldBy(rank)) {
      InvalidStep.unless(
          setup.communicators() || next.equals(Optional.of(held)),
          () ->
              Text.rank(rank)
                  + " must leave `"
                  + held.name
                  + "` first; for several jobs at once, add the line `communicators`");
    }
  }

  Request root(int rank, Step step) {
    List<Integer> members =
        step.arguments()
            .ranks("of")
            .orElseGet(
                () -> Stream.concat(Stream.of(rank), setup.all().stream()).distinct().toList());
    InvalidStep.unless(
        members.get(0) == rank, () -> "the rank that makes the root must come first after `of`");
    requireRoom(rank, Optional.empty());
    Team team = add(step.arguments().text("as"));
    team.members.addAll(members);
    team.ranks.addAll(members);
    team.set(rank, Team.State.ROOTED);
    Request request = request(rank, step, team, () -> Fields.NONE.with("size", members.size()));
    request.dependence = Request.Dependence.ON_ITS_PROCESS;
    request.onOk = answer -> team.hasId = true;
    return request;
  }

  Request join(int rank, Step step) {
    Team team = teamOf(rank, step);
    int place = team.placeOf(rank);
    InvalidStep.unless(
        awaits(team, rank), () -> Text.rank(rank) + " cannot join `" + team.name + "` again");
    InvalidStep.unless(team.hasId, () -> "the root of `" + team.name + "` has given no id");
    requireRoom(rank, Optional.of(team));
    boolean nonblocking = step.arguments().has("nonblocking");
    team.use();
    team.entered.add(rank);
    if (nonblocking) {
      team.nonblocking.add(rank);
    }
    team.set(rank, Team.State.JOINING);
    Fields fields = Fields.NONE.with("rank", place).with("size", team.members.size());
    Request request =
        request(rank, step, team, () -> nonblocking ? fields.with("nonblocking", 1) : fields);
    request.dependence =
        nonblocking ? Request.Dependence.ON_ITS_PROCESS : Request.Dependence.ON_PEERS;
    request.ready = team::isFormed;

    request.onOk = answer -> team.set(rank, nonblocking ? Team.State.BUSY : Team.State.JOINED);
    return request;
  }

  /** The job of a request that needs the rank to be a working member. */
  Team joined(int rank, Step step) {
    Team team = teamOf(rank, step);
    Team.State state = team.stateOf(rank);
    InvalidStep.unless(
        state != Team.State.FAILED,
        () ->
            Text.rank(rank)
                + " was aborted or had an error in `"
                + team.name
                + "`, so only `leave` may follow");
    InvalidStep.unless(
        state == Team.State.JOINED || (state == Team.State.BUSY && step.verb() == Verb.STATUS),
        () ->
            Text.rank(rank)
                + (state == Team.State.GONE ? " has left `" : " has not joined `")
                + team.name
                + "`");
    return team;
  }

  Request status(int rank, Step step) {
    Team team = joined(rank, step);
    team.use();
    team.inDoubt |= team.shrunk;
    Request request = request(rank, step, team, () -> Fields.NONE);
    request.dependence = Request.Dependence.ON_ITS_PROCESS;
    request.ready = team::isFormed;
    request.onOk =
        answer ->
            team.set(
                rank,
                answer.text("state").equals("ready") ? Team.State.JOINED : team.stateOf(rank));
    return request;
  }

  Request members(int rank, Step step) {
    Team team = joined(rank, step);
    team.use();
    Request request = request(rank, step, team, () -> Fields.NONE);
    request.ready = team::isFormed;
    request.check =
        answer -> {
          String told = answer.text("rank") + " of " + answer.text("size");
          String right = team.placeOf(rank) + " of " + team.members.size();
          return request.wrongData(
              "communicator-members",
              Optional.of("its place is " + told + ", and should be " + right)
                  .filter(words -> !told.equals(right)));
        };
    return request;
  }

  private Team held(int rank, Step step) {
    Team team = teamOf(rank, step);
    InvalidStep.unless(
        team.isHeldBy(rank), () -> Text.rank(rank) + " is not in `" + team.name + "`");
    return team;
  }

  Request abort(int rank, Step step) {
    Team team = held(rank, step);
    InvalidStep.unless(
        !team.aborted.contains(rank),
        () -> Text.rank(rank) + " has aborted `" + team.name + "`, so only `leave` may follow");
    team.inDoubt = true;
    team.aborted.add(rank);
    team.set(rank, Team.State.FAILED);
    Request request = request(rank, step, team, () -> Fields.NONE);
    request.dependence = Request.Dependence.ON_NOTHING;
    return request;
  }

  /** It may wait for the others to leave too, unless its communicator has been aborted. */
  Request leave(int rank, Step step) {
    Team team = held(rank, step);
    Request request = request(rank, step, team, () -> Fields.NONE);
    request.trait = !team.isFormed() ? "unformed" : team.isAtRest() || team.inDoubt ? "" : "unread";
    team.inDoubt |= !team.isAtRest();
    team.closing = true;
    team.set(rank, Team.State.LEAVING);
    request.ready =
        () ->
            team.members.stream()
                .allMatch(
                    member -> !team.isHeldBy(member) || team.stateOf(member) == Team.State.LEAVING);
    request.wants =
        () ->
            team.members.stream()
                .filter(
                    member -> team.isHeldBy(member) && team.stateOf(member) != Team.State.LEAVING)
                .map(member -> Step.of(member, Verb.LEAVE, Arguments.about(team.name)))
                .toList();
    if (setup.communicators() && team.aborted.contains(rank)) {
      request.dependence = Request.Dependence.ON_NOTHING;
    }
    request.onError = () -> team.set(rank, Team.State.GONE);
    request.onOk = answer -> request.onError.run();
    return request;
  }
}
