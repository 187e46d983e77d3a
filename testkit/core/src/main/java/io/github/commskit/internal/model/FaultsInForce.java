package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Sets and undoes a plan's faults, in the model and through the driver. */
final class FaultsInForce {
  private final Model model;
  private final Driver driver;
  private final Map<Injection, Driver.InForce> inForce = new HashMap<>();

  FaultsInForce(Model model, Driver driver) {
    this.model = model;
    this.driver = driver;
  }

  /** Says whether the rank's process has ended by it. */
  boolean inject(int rank, Step step) {
    List<Injection> earlier = model.faults();
    Injection fault = model.inject(rank, step);
    inForce.put(fault, driver.inject(fault));
    boolean ended = model.isDead(rank) || step.verb() == Verb.RESTART;
    if (ended) {
      earlier.stream()
          .filter(
              old -> old.rank() == rank && !old.isOnTheHost() && old.step().verb() != Verb.RESTART)
          .forEach(this::undo);
    }
    return ended;
  }

  /** Tells the model of those that have lasted so long that a stack may have given up. */
  void checkDurations() {
    model.faults().stream().filter(fault -> of(fault).hasLastedLong()).forEach(model::outlast);
  }

  void undo(Injection fault) {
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

  private Driver.InForce of(Injection fault) {
    return Objects.requireNonNull(inForce.get(fault));
  }
}
