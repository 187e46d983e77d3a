package io.github.commskit.internal.run;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.RunContext;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.time.KitClock;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * All that a run needs of the machine. Several runs may borrow one, also at the same time. The
 * settings that started it have fixed only what its nodes are: their kind, image, files and memory.
 *
 * @param scratch a directory of the kit's own, which no rank sees
 */
public record StartedRuntime(RankRuntime nodes, KitClock clock, Path scratch) {
  /** Where a run gets its runtime. */
  @FunctionalInterface
  public interface Source {
    /**
     * Starts a runtime, or lends one that suits the settings.
     *
     * @param closer gets what must end with the run
     */
    StartedRuntime open(Settings settings, Consumer<String> progress, Closer closer);
  }

  /** The source of a run that has its runtime to itself. */
  public static StartedRuntime start(Settings settings, Consumer<String> progress, Closer closer) {
    RunContext context = RunContext.start(settings, progress, closer);
    return new StartedRuntime(
        closer.add(Runtimes.start(context)), context.clock(), context.directory().control());
  }
}
