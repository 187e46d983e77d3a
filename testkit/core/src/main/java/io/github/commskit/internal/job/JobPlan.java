package io.github.commskit.internal.job;

import io.github.commskit.internal.diagnosis.Unwinder;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.settings.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What one scenario's job is to be.
 *
 * @param variables what the scenario's needs put into the ranks' environment, unless it is set
 * @param onTimers whether the stack's right answers depend on its ranks running on time
 * @param evidence the directory for its logs
 * @param unwinder nothing if this machine lacks the tools for stack traces
 * @param portNumbers one count for the run, whose jobs may share loopback
 * @param cleanRun one for the run
 */
public record JobPlan(
    String id,
    DeclaredStack stack,
    Map<String, String> variables,
    boolean onTimers,
    RankProgram program,
    Path evidence,
    Optional<Unwinder> unwinder,
    AtomicInteger portNumbers,
    CleanRun cleanRun) {
  Settings settings() {
    return program.settings();
  }
}
