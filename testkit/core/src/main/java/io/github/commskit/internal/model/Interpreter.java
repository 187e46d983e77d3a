package io.github.commskit.internal.model;

import io.github.commskit.Stack;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/** Takes a plan's steps one by one. */
public final class Interpreter {
  private final Setup setup;
  private final Stack stack;
  private final Driver driver;
  private final Forecast forecast;
  private final Random seeds;
  private final Journal journal = new Journal();
  private final Map<Integer, Request> latest = new HashMap<>();
  private Model model;
  private FaultsInForce faults;
  private Requests requests;

  /** The seed is that of the payloads. */
  public Interpreter(Setup setup, Stack stack, Driver driver, Forecast forecast, long seed) {
    this.setup = setup;
    this.stack = stack;
    this.driver = driver;
    this.forecast = forecast;
    this.seeds = new Random(seed);
    beginPlan();
  }

  private void beginPlan() {
    model = new Model(setup, stack, seeds.nextLong());
    faults = new FaultsInForce(model, driver);
    requests = new Requests(setup, stack, model, driver, faults, forecast, journal);
    latest.clear();
  }

  Model model() {
    return model;
  }

  /** What has happened so far, in words that are the same for all ranks and names. */
  public List<String> trace() {
    return journal.trace();
  }

  Forecast forecast() {
    return journal.forecast();
  }

  /** Gives the ranks for which the step was not valid, each with the reason. */
  public Map<Integer, String> run(Step step) {
    journal.nextStep();
    requests.collect();
    Map<Integer, String> leftOut = new TreeMap<>();
    if (step instanceof Step.Request) {
      step.ranks().forEach(latest::remove);
      for (Request request : requests.send(step, leftOut)) {
        latest.put(request.rank, request);
      }
    } else if (step.verb() == Verb.END) {
      finish();
    } else if (step.verb() == Verb.SLEEP) {
      driver.sleep(Duration.ofMillis(step.arguments().number("MS")));
    } else {
      Requests.forEach(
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

  private void inject(int rank, Step step) {
    if (faults.inject(rank, step)) {
      latest.remove(rank);
    }
    journal.trace(Signatures.of(step));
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
      chosen.stream().filter(fault -> model.faults().contains(fault)).forEach(faults::undo);
      return;
    }
    Request request =
        Optional.ofNullable(latest.get(rank))
            .orElseThrow(() -> new InvalidStep(Text.rank(rank) + " has no request to wait for"));
    String expected = step.arguments().find("ANSWER").orElse("");
    if (request.isOpen() && expected.isEmpty()) {
      requests.awaitWhatIsDue(rank);
      model.openOf(rank).forEach(driver::awaitIfItComes);
    } else if (request.isOpen() && expected.equals("waiting")) {
      driver.settle();
    } else if (request.isOpen()) {
      request.scope.inDoubt |= expected.equals("error");
      requests.await(request, expected.equals("ok") ? Status.OK : Status.ERROR);
    }
    requests.collect();
    journal.awaited(request);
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

  /** Ends the plan. Another may follow. */
  public void finish() {
    journal.nextStep();
    new PlanEnding(setup, model, driver, faults, requests).run();
    beginPlan();
  }
}
