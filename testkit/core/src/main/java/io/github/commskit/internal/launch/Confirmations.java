package io.github.commskit.internal.launch;

import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.gate.Result;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.runtime.RuntimeLostException;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Passes results on to the reports, and keeps those about which timing has left doubt, to settle
 * them when nothing else runs. Thread-safe.
 */
final class Confirmations {
  private final Recorder recorder;
  private final Set<String> certain = ConcurrentHashMap.newKeySet();
  private final Queue<Doubtful> doubtful = new ConcurrentLinkedQueue<>();

  private record Doubtful(Result result, Supplier<Facts> runAlone) {}

  Confirmations(Recorder recorder) {
    this.recorder = recorder;
  }

  void take(Result first, Supplier<Facts> runAlone) {
    Result result = withWhatIsCertain(first);
    if (result.outcome().inDoubt().isEmpty()) {
      record(result);
    } else {
      recorder.recordInDoubt(result);
      doubtful.add(new Doubtful(result, runAlone));
    }
  }

  /** One bug fails many scenarios, and one run alone is enough for its finding. */
  void settle() {
    for (Doubtful next : doubtful) {
      Result result = withWhatIsCertain(next.result());
      record(
          result.outcome().inDoubt().isEmpty()
              ? result
              : result.plus(new Fact.RunAlone(next.runAlone().get())));
    }
  }

  private Result withWhatIsCertain(Result result) {
    Result known = result;
    for (Failure failure : result.outcome().inDoubt()) {
      if (certain.contains(failure.findingId())) {
        known = known.plus(new Fact.SeenElsewhere(failure.findingId()));
      }
    }
    return known;
  }

  /** A runtime that is lost ends the run, rather than giving each later scenario the same error. */
  private void record(Result result) {
    Optional<RuntimeLostException> lost =
        result.outcome().errors().stream()
            .map(Fact.Trouble::origin)
            .filter(RuntimeLostException.class::isInstance)
            .map(RuntimeLostException.class::cast)
            .findFirst();
    result.failures().forEach(failure -> certain.add(failure.findingId()));
    if (lost.isEmpty() || !result.failures().isEmpty()) {
      recorder.record(result);
    }
    if (lost.isPresent()) {
      throw lost.get();
    }
  }
}
