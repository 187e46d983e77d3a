package io.github.commskit.internal.gate;

import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.outcome.Judge;
import io.github.commskit.internal.outcome.Outcome;
import java.util.List;
import java.util.Optional;

/**
 * One scenario's end.
 *
 * @param id the entry's, or that of one of its runs if JUnit repeats it
 */
public record Result(
    String id,
    CatalogueEntry entry,
    Facts facts,
    Outcome outcome,
    Optional<Reproducer> reproducer) {
  public Result(String id, CatalogueEntry entry, Facts facts) {
    this(id, entry, facts, Judge.judge(facts), Optional.empty());
  }

  public Result plus(Fact later) {
    return new Result(id, entry, facts.plus(later));
  }

  public Result with(Reproducer plan) {
    return new Result(id, entry, facts, outcome, Optional.of(plan));
  }

  /** The worst first. */
  public List<Failure> failures() {
    return outcome.failures().stream().map(Fact.Failed::failure).toList();
  }
}
