package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.node.NodeLimits;
import io.github.commskit.internal.settings.Placement;
import io.github.commskit.internal.settings.Schedule;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.Subject;
import io.github.commskit.internal.time.KitClock;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * What every runtime is built from.
 *
 * @param programs the kit's own programs on this machine
 * @param progress takes a line for the user about a step that is slow
 */
public record RunContext(
    Subject subject,
    Placement placement,
    Schedule schedule,
    Path logs,
    RunDirectory directory,
    JavaPrograms programs,
    KitClock clock,
    Consumer<String> progress) {
  /** Starts the parts that need it, and gives them to the closer. */
  public static RunContext start(Settings settings, Consumer<String> progress, Closer closer) {
    return new RunContext(
        settings.subject(),
        settings.placement(),
        settings.schedule(),
        settings.reporting().directory().resolve("runtime"),
        closer.add(RunDirectory.create()),
        JavaPrograms.unpack(settings.placement().cacheDirectory()),
        closer.add(KitClock.start()),
        progress);
  }

  /** The limits of a node that is neither emulated nor small. */
  public NodeLimits limits() {
    return new NodeLimits(1, placement.memoryLimit());
  }

  /** Where the output of an agent or a guest is kept, beside the reports. */
  public Path log(String name) {
    return ReportFiles.claim(logs.resolve(name + ".log"));
  }
}
