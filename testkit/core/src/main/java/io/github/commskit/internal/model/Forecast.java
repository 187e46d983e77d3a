package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Verb;
import java.util.Set;

/**
 * What a dry run has shown. A request gets its timeout when it is sent, so the kit must know by
 * then whether that timeout is meant to end it.
 *
 * @param hopeless the requests that may wait for ever, and that no abort can end
 */
public record Forecast(Set<Key> hopeless) {

  static final Forecast NONE = new Forecast(Set.of());

  /** One rank's request in the nth step. */
  public record Key(int step, int rank, Verb verb) {}
}
