package io.github.commskit.internal.job;

import io.github.commskit.internal.evidence.Timeline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Knows in which parts of a scenario each failure happened. */
final class Circumstances {
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

  private final Timeline timeline;
  private final Consumer<String> progress;
  private final Deque<String> entered = new ArrayDeque<>();
  private final IdentityHashMap<Throwable, String> ofFailures = new IdentityHashMap<>();
  private Duration lastProgress = Duration.ZERO;

  /** {@code progress} is told of a part now and then, while the scenario takes long. */
  Circumstances(Timeline timeline, Consumer<String> progress) {
    this.timeline = timeline;
    this.progress = progress;
  }

  <T> T during(String circumstance, Supplier<T> part) {
    entered.addLast(circumstance);
    timeline.remark(circumstance);
    if (timeline.elapsed().minus(lastProgress).compareTo(LONGEST_SILENCE) > 0) {
      lastProgress = timeline.elapsed();
      progress.accept(circumstance);
    }
    try {
      return part.get();
    } catch (AssertionError failure) {
      // The innermost part knows all of them.
      ofFailures.putIfAbsent(failure, String.join(", ", entered));
      throw failure;
    } finally {
      entered.removeLast();
    }
  }

  Optional<String> of(Throwable thrown) {
    return Stream.<Throwable>iterate(thrown, Objects::nonNull, Throwable::getCause)
        .map(ofFailures::get)
        .filter(Objects::nonNull)
        .findFirst();
  }
}
