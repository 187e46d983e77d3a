package io.github.commskit.internal.launch;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.gate.Conclusion;
import io.github.commskit.internal.report.Recorder;
import java.util.function.Consumer;

/** Work that ends in reports, also if it breaks down or is interrupted. */
final class RecordedRun {
  private RecordedRun() {}

  /** The reports come before the clean-up, which a frozen engine can hold up. */
  static Conclusion conclude(Recorder recorder, Consumer<Closer> work) {
    Closer closer = new Closer();
    ShutdownHook interruption =
        new ShutdownHook(
            () -> {
              try (closer) {
                recorder.interrupt();
              }
            });
    try (interruption;
        closer) {
      try {
        work.accept(closer);
      } catch (RuntimeException | Error e) {
        recorder.recordBreakdown(e);
      }
      recorder.finish();
    } catch (RuntimeException e) {
      recorder.recordBreakdown(e);
    }
    return recorder.conclusion();
  }
}
