package io.github.commskit.internal.job;

import io.github.commskit.internal.diagnosis.Unwinder;
import io.github.commskit.internal.program.CleanRun;
import io.github.commskit.internal.settings.Schedule;
import io.github.commskit.internal.slot.RankSetup;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What one scenario's job is to be.
 *
 * @param onTimers whether the stack's right answers depend on its ranks running on time
 * @param besideOthers whether other jobs may need the machine's cores meanwhile
 * @param evidence the directory for its logs
 * @param unwinder nothing if this machine lacks the tools for stack traces
 * @param portNumbers one count for the run, whose jobs may share loopback
 */
public record JobSpec(
    RankSetup ranks,
    Schedule schedule,
    boolean onTimers,
    boolean besideOthers,
    Path evidence,
    Optional<Unwinder> unwinder,
    AtomicInteger portNumbers,
    CleanRun cleanRun) {
  String id() {
    return ranks.scenario();
  }
}
