package io.github.commskit.internal.model;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes a plan's steps, waits for what the {@link Model} says is due, and has it judge each answer.
 */
public final class Interpreter {
  private final Setup setup;
  private final Stack stack;
  private final Driver driver;
  private final Forecast forecast;
  private final Random seeds;
  private final Map<Injection, Driver.InForce> inForce = new HashMap<>();
  private final Map<Integer, Request> latest = new HashMap<>();
  private final Map<Request, Forecast.Key> keys = new HashMap<>();
  private final Set<Forecast.Key> givenUp = new HashSet<>();
  private final Set<Forecast.Key> answeredInDoubt = new HashSet<>();
  private final Set<Forecast.Key> awaited = new HashSet<>();
  private final List<String> trace = new ArrayList<>();
  private Model model;
  private int position;

  /** The seed is that of the payloads. */
  public Interpreter(Setup setup, Stack stack, Driver driver, Forecast forecast, long seed) {
    this.setup = setup;
    this.stack = stack;
    this.driver = driver;
    this.forecast = forecast;
    this.seeds = new Random(seed);
    this.model = new Model(setup, stack, seeds.nextLong());
  }

  Model model() {
    return model;
  }

  /** What has happened so far, in words that are the same for all ranks and names. */
  public List<String> trace() {
    return Collections.unmodifiableList(trace);
  }

  Forecast forecast() {
    // A short timeout only saves time, and must not be why a plan's expectation fails.
    boolean patient = !awaited.isEmpty();
    return new Forecast(
        Stream.concat(givenUp.stream(), answeredInDoubt.stream().filter(key -> !patient))
            .filter(key -> !awaited.contains(key))
            .collect(Collectors.toSet()),
        patient);
  }

  /** Gives the ranks for which the step was not valid, each with the reason. */
  public Map<Integer, String> run(Step step) {
    position++;
    collect();
    Map<Integer, String> leftOut = new TreeMap<>();
    if (step instanceof Step.Request) {
      step.ranks().forEach(latest::remove);
      for (Request request : send(step, leftOut)) {
        latest.put(request.rank, request);
      }
    } else if (step.verb() == Verb.END) {
      finish();
    } else if (step.verb() == Verb.SLEEP) {
      driver.sleep(Duration.ofMillis(step.arguments().number("MS")));
    } else {
      forEach(
          step,
          leftOut,
          rank -> {
            if (step instanceof Step.Fault) {
              inject(rank, step);
            } else {
              control(rank, step);
            }
          });
    }
    return leftOut;
  }

  private static void forEach(Step step, Map<Integer, String> leftOut, IntConsumer part) {
    for (int rank : step.ranks()) {
      try {
        part.accept(rank);
      } catch (InvalidStep e) {
        leftOut.putIfAbsent(rank, e.reason());
      }
    }
  }

  private List<Request> send(Step step, Map<Integer, String> leftOut) {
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
    Forecast.Key key = new Forecast.Key(position, rank, step.verb());
    keys.put(request, key);
    boolean hopeless = forecast.hopeless().contains(key) && stack.offers(Capability.DEADLINE);
    request.brief = hopeless || step.arguments().has("timeout");
    if (hopeless) {
      model.expire(request);
    }
    trace.add(Signatures.of(request));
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

  private void await(Request request, Status expected) {
    driver.await(request, expected);
    collect();
  }

  /** Takes the answers that have come. Faults are looked at later, since they may explain those. */
  private void collect() {
    Map<Request, Answer> answers = new LinkedHashMap<>();
    model
        .open()
        .forEach(
            request -> driver.answer(request).ifPresent(answer -> answers.put(request, answer)));
    model.faults().stream().filter(fault -> of(fault).hasLastedLong()).forEach(model::outlast);
    model.open().stream().filter(driver::hasExpired).forEach(model::expire);
    answers.forEach(
        (request, answer) -> {
          if (answer.status() == Status.OK) {
            driver.check(request, () -> model.judge(request, answer.fields()));
          } else if (!model.mayFail(request)) {
            driver.refuse(request);
          }
          if (!model.isDue(request) && request.scope.inDoubt) {
            keyIfOnlyATimeoutEnds(request).ifPresent(answeredInDoubt::add);
          }

          model.end(request, answer);
        });
  }

  /** A real run gives such a request a short one. */
  private Optional<Forecast.Key> keyIfOnlyATimeoutEnds(Request request) {
    return Optional.ofNullable(keys.get(request))
        .filter(
            key ->
                request.dependence == Request.Dependence.ON_PEERS
                    && request.verb() != Verb.LEAVE
                    && !request.aborted
                    && !model.isAbortable(request));
  }

  /** Ends the rank's open request if anything can, and says whether it has none now. */
  private boolean free(int rank) {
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
      trace.add(Signatures.givenUp(request));
      driver.note(request + " was still waiting, and was given up");
      keyIfOnlyATimeoutEnds(request).ifPresent(givenUp::add);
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

  private void awaitWhatIsDue(int rank) {
    for (Optional<Request> due = firstDue(rank); due.isPresent(); due = firstDue(rank)) {
      await(due.get());
    }
  }

  private Optional<Request> firstDue(int rank) {
    return model.openOf(rank).stream().filter(model::isDue).findFirst();
  }

  private void abort(int rank, String job) {
    if (stack.offers(Capability.ABORT)) {
      send(Step.of(rank, Verb.ABORT, Arguments.about(job)), new HashMap<>());
      awaitWhatIsDue(rank);
    }
  }

  private Driver.InForce of(Injection fault) {
    return Objects.requireNonNull(inForce.get(fault));
  }

  private void inject(int rank, Step step) {
    List<Injection> earlier = model.faults();
    Injection fault = model.inject(rank, step);
    trace.add(Signatures.of(step));
    inForce.put(fault, driver.inject(fault));
    if (model.isDead(rank) || step.verb() == Verb.RESTART) {
      latest.remove(rank);
      earlier.stream()
          .filter(
              old -> old.rank() == rank && !old.isOnTheHost() && old.step().verb() != Verb.RESTART)
          .forEach(this::undo);
    }
  }

  private void undo(Injection fault) {
    Driver.InForce set = of(fault);
    set.undo();
    if (set.hasLastedLong()) {
      model.outlast(fault);
    }
    model.undo(fault);
    if (set.hasKilled()) {
      model.die(fault.rank());
      model.faults().stream()
          .filter(other -> other.rank() == fault.rank() && !other.isOnTheHost())
          .findFirst()
          .ifPresent(this::undo);
    }
  }

  private void control(int rank, Step step) {
    if (step.verb() == Verb.UNDO) {
      List<Injection> chosen =
          model.faults().stream()
              .filter(
                  fault ->
                      fault.rank() == rank
                          && fault.step().verb() != Verb.RESTART
                          && step.arguments()
                              .find("FAULT")
                              .map(fault.step().verb().word()::equals)
                              .orElse(true))
              .toList();
      InvalidStep.unless(!chosen.isEmpty(), () -> Text.rank(rank) + " has no such fault in force");
      chosen.stream().filter(fault -> model.faults().contains(fault)).forEach(this::undo);
      return;
    }
    Request request =
        Optional.ofNullable(latest.get(rank))
            .orElseThrow(() -> new InvalidStep(Text.rank(rank) + " has no request to wait for"));
    String expected = step.arguments().find("ANSWER").orElse("");
    if (request.isOpen() && expected.isEmpty()) {
      awaitWhatIsDue(rank);
      model.openOf(rank).forEach(driver::awaitIfItComes);
    } else if (request.isOpen() && expected.equals("waiting")) {
      driver.settle();
    } else if (request.isOpen()) {
      request.scope.inDoubt |= expected.equals("error");
      await(request, expected.equals("ok") ? Status.OK : Status.ERROR);
    }
    collect();
    awaited.add(keys.get(request));
    String got =
        request.status.map(status -> status == Status.OK ? "ok" : "error").orElse("waiting");
    if (expected.equals("ok") && !got.equals("ok")) {
      driver.refuse(request);
    }
    driver.check(
        request,
        () ->
            Optional.of(
                    new Violation(
                        "plan-expects-" + expected,
                        request + " ended with " + got + ", where the plan expects " + expected))
                .filter(violation -> !expected.isEmpty() && !expected.equals(got)));
  }

  /** Undoes the faults, ends the open requests and closes what is open. Another plan may follow. */
  public void finish() {
    position++;
    collect();
    List<Injection> restarts =
        model.faults().stream().filter(fault -> fault.step().verb() == Verb.RESTART).toList();
    for (Injection fault : model.faults()) {
      if (model.faults().contains(fault) && !restarts.contains(fault)) {
        undo(fault);
      }
    }
    setup.all().forEach(this::awaitWhatIsDue);
    setup.all().forEach(this::free);
    for (Team team : model.jobs().teams()) {
      team.members.stream()
          .filter(
              rank ->
                  team.hasQueuedWork
                      && team.isHeldBy(rank)
                      && free(rank)
                      && !team.aborted.contains(rank))
          .forEach(rank -> abort(rank, team.name));
    }
    for (int rank : setup.all()) {
      if (!free(rank) && model.openOf(rank).get(0).verb() != Verb.LEAVE) {
        replace(rank);
      }
    }
    // A rank that waited in a leave was passed over the first time.
    releaseAll();
    releaseAll();
    restarts.forEach(this::undo);
    for (int rank : setup.all()) {
      if (!free(rank)
          || model.isDead(rank)
          || !model.jobs().heldBy(rank).isEmpty()
          || model.transports().uncountable.contains(rank)
          || model.transports().open().stream().anyMatch(end -> end.rank == rank)
          || restarts.stream().anyMatch(fault -> fault.rank() == rank)) {
        replace(rank);
      }
    }
    model = new Model(setup, stack, seeds.nextLong());
    latest.clear();
    keys.clear();
    inForce.clear();
  }

  private void releaseAll() {
    List<Team> teams = new ArrayList<>(model.jobs().teams());
    Collections.reverse(teams);
    for (Team team : teams) {
      List<Integer> holders =
          team.members.stream()
              .filter(rank -> team.isHeldBy(rank) && team.stateOf(rank) != Team.State.LEAVING)
              .toList();
      send(Step.of(holders, Verb.LEAVE, Arguments.about(team.name), false), new HashMap<>());
    }
    List<Link.End> ends = new ArrayList<>(model.transports().open());
    Collections.reverse(ends);
    ends.forEach(
        end -> send(Step.of(end.rank, Verb.CLOSE, Arguments.about(end.name)), new HashMap<>()));
  }

  private void replace(int rank) {
    model
        .openOf(rank)
        .forEach(
            request -> driver.note(request + " could not be ended, so the rank got a new process"));
    driver.inject(model.inject(rank, Step.of(rank, Verb.RESTART, Arguments.NONE)));
  }
}
