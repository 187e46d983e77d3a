package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;

/**
 * Undoes the faults, ends the open requests and closes what is open, so that another plan can
 * follow.
 */
final class PlanEnding {
  private final Setup setup;
  private final Model model;
  private final Driver driver;
  private final FaultsInForce faults;
  private final Requests requests;

  PlanEnding(Setup setup, Model model, Driver driver, FaultsInForce faults, Requests requests) {
    this.setup = setup;
    this.model = model;
    this.driver = driver;
    this.faults = faults;
    this.requests = requests;
  }

  void run() {
    requests.collect();
    List<Injection> restarts =
        model.faults().stream().filter(fault -> fault.step().verb() == Verb.RESTART).toList();
    for (Injection fault : model.faults()) {
      if (model.faults().contains(fault) && !restarts.contains(fault)) {
        faults.undo(fault);
      }
    }
    setup.all().forEach(requests::awaitWhatIsDue);
    setup.all().forEach(requests::free);
    for (Team team : model.jobs().teams()) {
      team.members.stream()
          .filter(
              rank ->
                  team.hasQueuedWork
                      && team.isHeldBy(rank)
                      && requests.free(rank)
                      && !team.aborted.contains(rank))
          .forEach(rank -> requests.abort(rank, team.name));
    }
    for (int rank : setup.all()) {
      if (!requests.free(rank) && model.openOf(rank).get(0).verb() != Verb.LEAVE) {
        replace(rank);
      }
    }
    // A rank that waited in a leave was passed over the first time.
    releaseAll();
    releaseAll();
    restarts.forEach(faults::undo);
    for (int rank : setup.all()) {
      if (!requests.free(rank)
          || model.isDead(rank)
          || !model.jobs().heldBy(rank).isEmpty()
          || model.transports().uncountable.contains(rank)
          || model.transports().open().stream().anyMatch(end -> end.rank == rank)
          || restarts.stream().anyMatch(fault -> fault.rank() == rank)) {
        replace(rank);
      }
    }
    driver.endPlan();
  }

  private void releaseAll() {
    List<Team> teams = new ArrayList<>(model.jobs().teams());
    Collections.reverse(teams);
    for (Team team : teams) {
      List<Integer> holders =
          team.members.stream()
              .filter(rank -> team.isHeldBy(rank) && team.stateOf(rank) != Team.State.LEAVING)
              .toList();
      requests.send(
          Step.of(holders, Verb.LEAVE, Arguments.about(team.name), false), new HashMap<>());
    }
    List<Link.End> ends = new ArrayList<>(model.transports().open());
    Collections.reverse(ends);
    ends.forEach(
        end ->
            requests.send(
                Step.of(end.rank, Verb.CLOSE, Arguments.about(end.name)), new HashMap<>()));
  }

  private void replace(int rank) {
    model
        .openOf(rank)
        .forEach(
            request -> driver.note(request + " could not be ended, so the rank got a new process"));
    driver.inject(model.inject(rank, Step.of(rank, Verb.RESTART, Arguments.NONE)));
  }
}
