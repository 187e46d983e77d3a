package io.github.commskit.internal.observe;

import io.github.commskit.internal.session.EvidenceFile;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Notes each rank's count of descriptors whenever it has changed, for the report's plot. */
public final class DescriptorSampler implements AutoCloseable {
  /** Per rank, so that the sampling costs the same share of the machine at any size. */
  private static final Duration PAUSE = Duration.ofMillis(40);

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(work, "comms-sampler");
            thread.setDaemon(true);
            return thread;
          });
  private final Map<String, Subject> subjects = new ConcurrentHashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();
  private final EvidenceFile file;
  private final long pauseMillis;

  public DescriptorSampler(Path path, int ranks, int slowdown) {
    this.file = new EvidenceFile(path);
    this.pauseMillis = PAUSE.toMillis() * ranks * slowdown;
  }

  /** Follows the process that now has the rank's place, starting at once. */
  @SuppressWarnings("FutureReturnValueIgnored") // A lost agent ends the plot; the job reports it.
  public void follow(List<Subject> started) {
    boolean first = subjects.isEmpty();
    started.forEach(subject -> subjects.put(subject.who(), subject));
    if (first) {
      timer.scheduleWithFixedDelay(this::sample, 0, pauseMillis, TimeUnit.MILLISECONDS);
    }
  }

  private void sample() {
    subjects.forEach(
        (who, subject) -> {
          Integer count =
              subject.node().agent().call(new Command.CountDescriptors(subject.process()));
          if (!count.equals(counts.put(who, count))) {
            file.note(who + " = " + count);
          }
        });
  }

  @Override
  public void close() throws IOException {
    timer.shutdownNow();
    file.close();
  }
}
