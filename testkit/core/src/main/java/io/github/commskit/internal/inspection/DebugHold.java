package io.github.commskit.internal.inspection;

import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.settings.ShellWords;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.Observation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Keeps a failed scenario's ranks as they are, for a debugger. */
public record DebugHold(JobProcesses processes, Path evidence, Consumer<String> console) {
  private static final Duration LIMIT = Duration.ofHours(4);

  public void hold(String id, Failure failure) {
    List<String> lines = new ArrayList<>();
    for (SupervisedProcess process : processes.running()) {
      process.handle().tracer().detach();
      for (Observation.ProcessState each : process.handle().observe().processes()) {
        lines.add(
            process.who()
                + ", "
                + each.task().name()
                + ": "
                + process.node().debugCommand(each.task().id()));
      }
    }
    if (lines.isEmpty()) {
      console.accept(
          "comms.hold: no rank of " + id + " is alive; its stack traces are in " + evidence);
      return;
    }
    Path flag = evidence.resolve("hold");
    ReportFiles.write(flag, "Delete this file to let the run go on.\n");
    console.accept(
        "Holding "
            + id
            + ": "
            + failure.message().lines().findFirst().orElse("")
            + "\nAttach gdb with:"
            + Text.below(lines)
            + "\nTo go on: rm "
            + ShellWords.quote(flag.toString())
            + "\nCtrl-C ends the run. The hold ends by itself after "
            + LIMIT.toHours()
            + " hours.");
    Polling.holdsWithin("the end of the hold", LIMIT, () -> !Files.exists(flag));
  }
}
