package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.SystemCallFault.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The calls of a sweep after whose failure rank 0's connect is slow to end. It never ends if the
 * acceptor has leaked its socket. So the acceptor is counted without waiting, and all such connects
 * are waited for together.
 */
final class SlowConnects {
  /** Between two steps of a connect that is waited for alone. */
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final Job job;
  private final Workload workload;
  private final BiConsumer<Site, Runnable> withFault;
  private final Set<Site> tried = new HashSet<>();
  private final Set<Site> sites = new LinkedHashSet<>();

  SlowConnects(Job job, Workload workload, BiConsumer<Site, Runnable> withFault) {
    this.job = job;
    this.workload = workload;
    this.withFault = withFault;
  }

  /**
   * The first run at a site decides for all, so that a traced one is like it. If the connect is
   * slow, each ends with rank 0 dead, which is then not counted.
   */
  void attemptBriefly(Site site) {
    Rank connector = job.rank(0);
    if (tried.add(site)) {
      withFault.accept(site, () -> workload.attemptBriefly(connect -> sites.add(site)));
    } else if (sites.contains(site)) {
      // A new process starts its library here, where neither the fault nor a timeout meets that.
      connector.listen().close();
      withFault.accept(site, () -> workload.attemptBriefly(connect -> {}));
    } else {
      withFault.accept(site, workload::attempt);
    }
    if (sites.contains(site)) {
      connector.process().restart();
    }
  }

  List<Site> sites() {
    return List.copyOf(sites);
  }

  /**
   * Those whose connect does not end within the timeout. The ranks are new processes afterwards.
   */
  Set<Site> findEndless() {
    Map<Site, Connection> open = new LinkedHashMap<>();
    workload.runClean();
    for (Site site : sites) {
      Consumer<FailingConnect> setAside =
          slow -> {
            // A rank has one request at a time.
            slow.connection().pause();
            if (slow.call().isPending()) {
              open.put(site, slow.connection());
            } else {
              slow.finish();
            }
          };
      withFault.accept(site, () -> workload.attemptBriefly(setAside));
    }
    awaitAll(open.values());
    open.values().forEach(Connection::discard);
    job.ranks().forEach(rank -> rank.process().restart());
    return open.keySet();
  }

  /** Removes those that end. Each gets the time, and the number of steps, that it would alone. */
  private void awaitAll(Collection<Connection> open) {
    long pause = job.scaled(PAUSE).toNanos();
    long timeout = job.timeout().toNanos();
    Map<Connection, Long> ownNanos = new HashMap<>();
    List<Connection> due = new ArrayList<>(open);
    long elapsed = 0;
    while (!due.isEmpty()) {
      long round = 0;
      for (Connection connection : due) {
        Call step = connection.step();
        long took = nanosUntilAnswer(step);
        if (!step.isPending()) {
          open.remove(connection);
        }
        ownNanos.merge(connection, took + pause, Long::sum);
        round += took;
      }
      LockSupport.parkNanos(pause - round);
      elapsed += Math.max(pause, round);
      due.retainAll(open);
      if (elapsed >= timeout) {
        due.removeIf(connection -> ownNanos.getOrDefault(connection, 0L) >= timeout);
      }
    }
  }

  /** Counts in short waits, since those leave out the time in which the kit or the rank stalled. */
  private long nanosUntilAnswer(Call step) {
    Duration part = job.scaled(PAUSE);
    long took = 0;
    boolean ended = false;
    while (!ended && took < job.timeout().toNanos()) {
      long before = System.nanoTime();
      ended = step.endsWithin(part);
      took += Math.min(part.toNanos(), System.nanoTime() - before);
    }
    return took;
  }
}
