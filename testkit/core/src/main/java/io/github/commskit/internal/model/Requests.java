package io.github.commskit.internal.model;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/**
 * Sends a plan's requests, waits for what the {@link Model} says is due, and has it judge each
 * answer.
 */
final class Requests {
  private final Setup setup;
  private final Stack stack;
  private final Model model;
  private final Driver driver;
  private final FaultsInForce faults;
  private final Forecast forecast;
  private final Journal journal;

  Requests(
      Setup setup,
      Stack stack,
      Model model,
      Driver driver,
      FaultsInForce faults,
      Forecast forecast,
      Journal journal) {
    this.setup = setup;
    this.stack = stack;
    this.model = model;
    this.driver = driver;
    this.faults = faults;
    this.forecast = forecast;
    this.journal = journal;
  }

  static void forEach(Step step, Map<Integer, String> leftOut, IntConsumer part) {
    for (int rank : step.ranks()) {
      try {
        part.accept(rank);
      } catch (InvalidStep e) {
        leftOut.putIfAbsent(rank, e.reason());
      }
    }
  }

  List<Request> send(Step step, Map<Integer, String> leftOut) {
    forEach(step, leftOut, rank -> prepare(rank, step));
    List<Request> sent = new ArrayList<>();
    forEach(step, leftOut, rank -> sent.add(begin(rank, step)));
    for (Request request : sent) {
      if (request.isOpen()
          && model.isDue(request)
          && (!step.leftOpen() || request.dependence != Request.Dependence.ON_PEERS)) {
        await(request);
      }
    }
    // What is due and left open races with the next step. Any other is given time to get stuck.
    if (sent.stream().anyMatch(request -> request.isOpen() && !model.isDue(request))) {
      driver.settle();
      collect();
    }
    return sent;
  }

  /** What a careful program would do before this request. */
  private void prepare(int rank, Step step) {
    if (model.canAbort(rank, step)
        || !free(rank)
        || model.isDead(rank)
        || step.verb() == Verb.ROOT
        || step.verb().kind() == Verb.Kind.TRANSPORT) {
      return;
    }
    Team team = model.jobs().teamOf(rank, step);
    if (step.verb() != Verb.STATUS && step.verb() != Verb.ABORT) {
      (step.verb() == Verb.LEAVE ? team.members : List.of(rank))
          .forEach(member -> awaitReady(member, team));
    }
    if (step.verb() == Verb.LEAVE
        && setup.communicators()
        && team.isHeldBy(rank)
        && team.needsAbortBy(rank)) {
      abort(rank, team.name);
    }
  }

  private void awaitReady(int rank, Team team) {
    BooleanSupplier cannotAsk =
        () ->
            team.stateOf(rank) != Team.State.BUSY
                || !model.openOf(rank).isEmpty()
                || model.standsStill(rank);
    BooleanSupplier isDue = () -> team.isFormed() && !team.inDoubt && model.isUndisturbed(team);
    if (!cannotAsk.getAsBoolean()) {
      if (!isDue.getAsBoolean()) {
        driver.settle();
      }
      driver.repeat(
          rank,
          () -> {
            send(Step.of(rank, Verb.STATUS, Arguments.about(team.name)), new HashMap<>());
            return cannotAsk.getAsBoolean() || !isDue.getAsBoolean();
          });
    }
  }

  private Request begin(int rank, Step step) {
    Request request = model.begin(rank, step);
    Forecast.Key key = journal.begun(request);
    boolean hopeless = forecast.hopeless().contains(key) && stack.offers(Capability.DEADLINE);
    request.brief = hopeless || step.arguments().has("timeout");
    if (hopeless) {
      model.expire(request);
    }
    journal.trace(Signatures.of(request));
    driver.send(request);
    return request;
  }

  private void await(Request request) {
    await(
        request,
        request.aborted
                || request.brief
                || request.mustFail.getAsBoolean()
                || request.mustEnd.getAsBoolean()
            ? Status.ERROR
            : Status.OK);
  }

  void await(Request request, Status expected) {
    driver.await(request, expected);
    collect();
  }

  /** Takes the answers that have come. Faults are looked at later, since they may explain those. */
  void collect() {
    Map<Request, Answer> answers = new LinkedHashMap<>();
    model
        .open()
        .forEach(
            request -> driver.answer(request).ifPresent(answer -> answers.put(request, answer)));
    faults.checkDurations();
    model.open().stream().filter(driver::hasExpired).forEach(model::expire);
    answers.forEach(
        (request, answer) -> {
          if (answer.status() == Status.OK) {
            driver.check(request, () -> model.judge(request, answer.fields()));
          } else if (!model.mayFail(request)) {
            driver.refuse(request);
          }
          if (!model.isDue(request) && request.scope.inDoubt && onlyATimeoutEnds(request)) {
            journal.answeredInDoubt(request);
          }

          model.end(request, answer);
        });
  }

  /** A real run gives such a request a short one. */
  private boolean onlyATimeoutEnds(Request request) {
    return request.dependence == Request.Dependence.ON_PEERS
        && request.verb() != Verb.LEAVE
        && !request.aborted
        && !model.isAbortable(request);
  }

  /** Ends the rank's open request if anything can, and says whether it has none now. */
  boolean free(int rank) {
    awaitWhatIsDue(rank);
    if (forecast.patient() && !model.standsStill(rank)) {
      model.openOf(rank).stream()
          .filter(request -> request.ready.getAsBoolean())
          .forEach(driver::awaitIfItComes);
      collect();
    }
    for (Request request : model.openOf(rank)) {
      if (!request.isOpen()
          || model.standsStill(rank)
          || request.aborted
          || request.verb() == Verb.ABORT
          || request.verb() == Verb.LEAVE) {
        continue;
      }
      journal.trace(Signatures.givenUp(request));
      driver.note(request + " was still waiting, and was given up");
      if (onlyATimeoutEnds(request)) {
        journal.givenUp(request);
      }
      model.expire(request);
      if (request.isStepwise()) {
        driver.pause(request);
        collect();
      }
      if (request.isOpen()
          && stack.offers(Capability.DEADLINE)
          && (request.brief || (driver instanceof IdealStack && !model.isAbortable(request)))) {
        await(request, Status.ERROR);
      } else if (request.isOpen() && model.isAbortable(request)) {
        abort(rank, request.subject());
      }
    }
    return model.openOf(rank).isEmpty();
  }

  void awaitWhatIsDue(int rank) {
    for (Optional<Request> due = firstDue(rank); due.isPresent(); due = firstDue(rank)) {
      await(due.get());
    }
  }

  private Optional<Request> firstDue(int rank) {
    return model.openOf(rank).stream().filter(model::isDue).findFirst();
  }

  void abort(int rank, String job) {
    if (stack.offers(Capability.ABORT)) {
      send(Step.of(rank, Verb.ABORT, Arguments.about(job)), new HashMap<>());
      awaitWhatIsDue(rank);
    }
  }
}
