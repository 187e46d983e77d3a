package io.github.commskit.internal.launch;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.junit.CommsExtension;
import io.github.commskit.internal.report.Recorder;
import io.github.commskit.internal.report.Result;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.opentest4j.TestAbortedException;

/** Turns JUnit's events for one class into results, so that every id gets one whatever happens. */
final class ResultListener implements TestExecutionListener {
  private final List<Entry> entries;
  private final Recorder recorder;
  private final Set<Entry> open;
  private long startNanos = System.nanoTime();
  private @Nullable RuntimeException recordingFailure;

  ResultListener(List<Entry> entries, Recorder recorder) {
    this.entries = entries;
    this.recorder = recorder;
    this.open = new LinkedHashSet<>(entries);
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    startNanos = System.nanoTime();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    end(test, Optional.of(new TestAbortedException(reason)));
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    end(test, result.getThrowable());
  }

  private void end(TestIdentifier test, Optional<Throwable> thrown) {
    if (test.isTest()) {
      List<Entry> ofMethod =
          entries.stream()
              .filter(entry -> test.getUniqueId().startsWith(entry.uniqueId()))
              .toList();
      Optional<Entry> named =
          ofMethod.stream().filter(entry -> entry.id().equals(test.getDisplayName())).findFirst();
      named
          .or(() -> ofMethod.stream().findFirst())
          .ifPresent(
              entry ->
                  record(
                      entry,
                      named.isPresent()
                          ? entry.id()
                          : CommsExtension.invocationId(entry.id(), test.getUniqueId()),
                      thrown));
    } else if (thrown.isPresent()) {
      List<Entry> unrun =
          open.stream().filter(entry -> entry.uniqueId().startsWith(test.getUniqueId())).toList();
      unrun.forEach(entry -> record(entry, entry.id(), thrown));
      if (unrun.isEmpty() && !(thrown.get() instanceof TestAbortedException)) {
        record(entries.get(0), test.getDisplayName() + "#afterAll", thrown);
      }
    }
  }

  private void record(Entry entry, String id, Optional<Throwable> thrown) {
    open.remove(entry);
    String owner = entry.spec().owner().getName();
    Duration took = Duration.ofNanos(System.nanoTime() - startNanos);
    try {
      recorder.record(
          thrown
              .map(cause -> Result.thrown(id, owner, took, cause))
              .orElseGet(() -> Result.passed(id, owner, took)));
    } catch (RuntimeException e) {
      // JUnit would only log it.
      recordingFailure = recordingFailure == null ? e : recordingFailure;
    }
  }

  void finish() {
    List.copyOf(open)
        .forEach(
            entry ->
                record(
                    entry,
                    entry.id(),
                    Optional.of(new KitException("JUnit found this scenario but did not run it"))));
    if (recordingFailure != null) {
      throw recordingFailure;
    }
  }
}
