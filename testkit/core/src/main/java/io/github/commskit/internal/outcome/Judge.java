package io.github.commskit.internal.outcome;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.outcome.Fact.Failed;
import io.github.commskit.internal.outcome.Fact.Trouble;
import io.github.commskit.internal.time.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides a scenario's outcome from its facts alone.
 *
 * <ol>
 *   <li>A failure counts only if the kit was sound until then. Later trouble does not remove it.
 *   <li>A failure that a delay may have caused counts only if it is confirmed. Otherwise it is an
 *       error, and never a pass.
 *   <li>Failed outranks error, which outranks not checked, which outranks passed.
 * </ol>
 */
public final class Judge {
  /** What a stack does when one of its timers runs out. */
  private static final Set<FailureKind> BY_A_TIMER =
      Set.of(FailureKind.HANG, FailureKind.REFUSAL, FailureKind.EXIT);

  private Judge() {}

  public static Outcome judge(Facts facts) {
    Set<FailureKind> suspected =
        whileSound(facts)
            .filter(failed -> mayBeCausedBy(failed, Delay::total))
            .map(failed -> failed.failure().kind())
            .collect(Collectors.toSet());
    // Alone, a job has all that a busy machine can give. So what comes again is in doubt only after
    // a standstill.
    List<Failed> alone =
        facts
            .all(Fact.RunAlone.class)
            .flatMap(again -> whileSound(again.facts()))
            .filter(
                failed ->
                    !mayBeCausedBy(
                        failed,
                        suspected.contains(failed.failure().kind())
                            ? standstillBehind(failed.failure().kind())
                            : Delay::total))
            .toList();
    List<Failed> failures = new ArrayList<>();
    List<Trouble> errors = new ArrayList<>(facts.all(Trouble.class).toList());
    List<Failure> inDoubt = new ArrayList<>();
    for (Failed failed : whileSound(facts).toList()) {
      Failure failure = failed.failure();
      if (!mayBeCausedBy(failed, Delay::total)
          || facts.list().contains(new Fact.SeenElsewhere(failure.findingId()))
          || alone.stream().anyMatch(again -> hasId(again, failure))) {
        failures.add(failed);
      } else if (alone.stream().noneMatch(again -> again.failure().kind() == failure.kind())) {
        errors.add(unconfirmed(failed, facts));
        inDoubt.add(failure);
      }
    }
    for (Failed again : alone) {
      if (failures.stream().noneMatch(first -> hasId(first, again.failure()))) {
        failures.add(again);
      }
    }
    facts
        .all(Fact.RunAlone.class)
        .flatMap(again -> again.facts().all(Trouble.class))
        .forEach(errors::add);
    failures.sort(Comparator.comparing(failed -> failed.failure().kind(), Failure.WORST_FIRST));
    return new Outcome(
        List.copyOf(failures),
        List.copyOf(errors),
        facts.all(Fact.NotChecked.class).findFirst(),
        List.copyOf(inDoubt));
  }

  /** A standstill makes no loop endless, but a timer may run out while another rank computes. */
  private static Function<Delay, Duration> standstillBehind(FailureKind kind) {
    return kind == FailureKind.HANG ? Delay::longestOutsideALoop : Delay::longest;
  }

  private static Stream<Failed> whileSound(Facts facts) {
    return facts.list().stream()
        .takeWhile(fact -> !(fact instanceof Trouble))
        .filter(Failed.class::isInstance)
        .map(Failed.class::cast);
  }

  private static boolean mayBeCausedBy(Failed failed, Function<Delay, Duration> part) {
    FailureKind kind = failed.failure().kind();
    return (BY_A_TIMER.contains(kind) || (failed.onTimers() && kind == FailureKind.WRONG_DATA))
        && part.apply(failed.delay()).compareTo(failed.delay().harmful()) >= 0;
  }

  private static boolean hasId(Failed failed, Failure other) {
    return failed.failure().findingId().equals(other.findingId());
  }

  private static Trouble unconfirmed(Failed failed, Facts facts) {
    return new Trouble(
        "no verdict on the stack: its ranks could not run for "
            + Text.seconds(failed.delay().total())
            + ", because they or the kit were stopped or the machine is overloaded"
            + (facts.all(Fact.RunAlone.class).findAny().isPresent()
                ? ", and a run alone did not confirm the failure"
                : "")
            + "; lower comms.parallel or comms.ranks, or raise comms.timeout"
            + Text.below(List.of(failed.failure().message())),
        failed.origin());
  }
}
