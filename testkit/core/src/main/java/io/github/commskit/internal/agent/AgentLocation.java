package io.github.commskit.internal.agent;

import io.github.commskit.internal.time.Polling;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Where an agent runs.
 *
 * @param name such as "the probe container"
 * @param end says how that place has ended and what it printed last, once it has
 */
public record AgentLocation(String name, Supplier<Optional<String>> end) {
  private static final Duration END_LIMIT = Duration.ofSeconds(2);

  /** The channel closes a moment before the cause is known. */
  Optional<String> awaitEnd() {
    Polling.holdsWithin("the end of " + name, END_LIMIT, () -> end.get().isPresent());
    return end.get();
  }
}
