package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Verb;
import java.util.Set;

/**
 * What a dry run has shown. A request gets its timeout when it is sent, so the kit must know by
 * then whether that timeout is meant to end it.
 *
 * @param hopeless the requests that may wait for ever, and that no abort can end
 * @param patient whether the plan expects answers, so that one which may still come is waited for
 */
public record Forecast(Set<Key> hopeless, boolean patient) {
  static final Forecast NONE = new Forecast(Set.of(), false);

  /** One rank's request in the nth step. */
  public record Key(int step, int rank, Verb verb) {}
}
