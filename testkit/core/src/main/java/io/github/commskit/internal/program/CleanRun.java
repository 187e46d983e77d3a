package io.github.commskit.internal.program;

import io.github.commskit.internal.outcome.NotCheckedException;
import io.github.commskit.internal.outcome.Reason;
import io.github.commskit.internal.process.JobMonitor;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one run of a plain program with no fault, which all scenarios take their limits from.
 * Thread-safe.
 */
public final class CleanRun {
  /** The scenario that runs it has limits of its own, which end this wait long before. */
  private static final Duration LIMIT = Duration.ofDays(1);

  private static final Duration INTERVAL = Duration.ofMillis(50);

  private final AtomicReference<@Nullable String> runner = new AtomicReference<>();
  private final CompletableFuture<Optional<Duration>> took = new CompletableFuture<>();

  public Duration time(String scenario, JobMonitor monitor, Supplier<Duration> run) {
    if (runner.compareAndSet(null, scenario)) {
      try {
        took.complete(Optional.of(run.get()));
      } finally {
        took.complete(Optional.empty());
      }
    }
    monitor.poll("the program's run with no fault", LIMIT, INTERVAL, took::isDone);
    return took.getNow(Optional.empty())
        .orElseThrow(
            () ->
                new NotCheckedException(
                    Reason.BLOCKED,
                    "the program does not succeed even with no fault; see " + runner.get()));
  }
}
