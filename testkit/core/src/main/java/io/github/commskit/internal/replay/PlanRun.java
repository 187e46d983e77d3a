package io.github.commskit.internal.replay;

import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.model.CleanPlan;
import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.model.Interpreter;
import io.github.commskit.internal.model.Violation;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.request.RawCall;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Runs plans of one setup on a job's ranks, one after another. */
public final class PlanRun {
  private final Job job;
  private final Setup setup;
  private final PlanFaults faults;
  private final Consumer<String> notes;
  private final Runnable settling;

  private PlanRun(Job job, Setup setup, boolean reports) {
    this.job = job;
    this.setup = setup;
    this.faults = new PlanFaults(job, setup, reports);
    this.notes = reports ? job::note : text -> {};
    this.settling = reports ? job::settle : () -> RawCall.settle(job.rank(0));
    for (Rank rank : job.ranks()) {
      if (setup.transport().isPresent() && !setup.communicators()) {
        // NCCL and the plugins derived from it retry a refused connect for a minute.
        rank.process().setVariable("NCCL_SOCKET_RETRY_CNT", "1");
      }
      setup.variables().forEach(rank.process()::setVariable);
    }
  }

  /** Makes it before the ranks start. It adds no notes, and counts no leaks. */
  public static PlanRun forSearching(Job job, Setup setup) {
    return new PlanRun(job, setup, false);
  }

  /** The first part of {@link #verify}. */
  public static void runOnce(Job job, Plan plan) {
    forSearching(job, plan.setup()).runAndProveHealth(plan);
  }

  /** A plan as a scenario: it runs on fresh ranks, and then again in a leak check. */
  public static void verify(Job job, Plan plan) {
    PlanRun run = new PlanRun(job, plan.setup(), true);
    run.runAndProveHealth(plan);
    int[] counted =
        plan.setup().all().stream()
            .filter(
                rank ->
                    plan.steps().stream()
                        .noneMatch(step -> endsTheProcess(step) && step.ranks().contains(rank)))
            .mapToInt(Integer::intValue)
            .toArray();
    if (counted.length == 0) {
      job.note("the plan ends the process of each rank, so no leaks were counted");
    } else {
      job.ranks(counted).leaks().assertNoneAfter("the plan", () -> run.run(plan));
      run.proveHealth(plan);
    }
    run.faults
        .firstWithNoEffect()
        .ifPresent(
            step -> {
              throw Unsupported.faultNotSetUp(
                  "`" + step.text(job.size()) + "` found nothing to act on; all else passed");
            });
  }

  private static boolean endsTheProcess(Step step) {
    return List.of(Verb.KILL, Verb.KILL_AT, Verb.QUIT, Verb.RESTART).contains(step.verb());
  }

  private void runAndProveHealth(Plan plan) {
    for (String word : plan.needs()) {
      Optional<Capability> known = Step.capabilityOf(word);
      known.ifPresent(job.stack()::require);
      if (known.isEmpty() && !job.stack().declares(word)) {
        throw new Unsupported("the stack does not declare `" + word + "`");
      }
    }
    DryRun.firstInvalid(plan, job.stack())
        .ifPresent(
            invalid -> {
              throw new Unsupported(
                  "this stack cannot take `"
                      + plan.steps().get(invalid.getKey()).text(job.size())
                      + "`: "
                      + invalid.getValue());
            });
    run(plan);
    proveHealth(plan);
  }

  private void proveHealth(Plan plan) {
    job.during(
        "in a run with no fault after the plan", () -> run(CleanPlan.like(plan, job.stack())));
  }

  /**
   * Takes the plan's steps, and ends it. Gives each verb that got an error, with that error's
   * words.
   */
  public Set<String> run(Plan plan) {
    if (plan.has(Verb.Kind.TRANSPORT)) {
      job.during("before the plan", faults::startTransports);
    }
    JobDriver driver = new JobDriver(job, faults, notes, settling);
    Interpreter interpreter =
        new Interpreter(
            setup,
            job.stack(),
            driver,
            DryRun.of(plan, job.stack()).forecast(),
            job.random().nextLong());
    for (int index = 0; index < plan.steps().size(); index++) {
      Step step = plan.steps().get(index);
      String which = "step " + (index + 1) + ", `" + step.text(job.size()) + "`";

      job.during(
          "at " + which,
          () -> interpreter.run(step).values().forEach(reason -> leaveOut(step, which, reason)));
    }

    job.during("as the kit ended the plan", interpreter::finish);

    return driver.errors();
  }

  /**
   * An error that a fault excuses can make later steps invalid. What is expected is still demanded.
   */
  private void leaveOut(Step step, String which, String reason) {
    if (step.verb() == Verb.EXPECT) {
      throw new Violation(
              "plan-expects-a-request",
              "the request before "
                  + which
                  + " could not be made, because an earlier one had failed")
          .toFailure(FailureKind.REFUSAL);
    }
    notes.accept(which + ", was left out: " + reason);
  }
}
