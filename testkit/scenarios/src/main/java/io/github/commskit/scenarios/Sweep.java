package io.github.commskit.scenarios;

import io.github.commskit.Job;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Steps that share a job or a connection, which is made again after a step that failed. */
final class Sweep<T> {
  private final Job job;
  private final Supplier<T> setUp;
  private Optional<T> shared = Optional.empty();

  Sweep(Job job, Supplier<T> setUp) {
    this.job = job;
    this.setUp = setUp;
  }

  void step(String circumstance, Consumer<T> part) {
    // Not in the step: a stack that fails here would fail every one.
    T current = shared.orElseGet(setUp);
    shared =
        job.step(circumstance, () -> part.accept(current))
            ? Optional.of(current)
            : Optional.empty();
  }

  void end(Consumer<T> release) {
    shared.ifPresent(release);
  }
}
