package io.github.commskit.scenarios;

import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.SystemCallFault.Site;
import java.time.Duration;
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

  private static final int PARTS_OF_THE_WAIT = 20;

  /** So that one stall of the kit cannot use up a connect's time. */
  private static final int LEAST_STEPS = 4;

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
    Map<Connection, Long> ownNanos = new HashMap<>();
    long start = System.nanoTime();
    job.happensWithin(
        "the slow connects to end",
        job.timeout(),
        () -> {
          // A long wait asks its condition too seldom for one step each time.
          long until = System.nanoTime() + job.timeout().toNanos() / PARTS_OF_THE_WAIT;
          do {
            stepEach(List.copyOf(open), open, ownNanos);
          } while (!open.isEmpty() && System.nanoTime() - until < 0);
          return open.isEmpty();
        });
    // That wait has left out all stalls, so this is what a timeout takes at the present load.
    long timeout = System.nanoTime() - start;
    List<Connection> due;
    do {
      due = open.stream().filter(each -> ownNanos.getOrDefault(each, 0L) < timeout).toList();
      stepEach(due, open, ownNanos);
    } while (!due.isEmpty());
  }

  private void stepEach(
      List<Connection> due, Collection<Connection> open, Map<Connection, Long> ownNanos) {
    long pause = job.scaled(PAUSE).toNanos();
    long nextRound = System.nanoTime() + pause;
    for (Connection connection : due) {
      long before = System.nanoTime();
      if (!connection.step().isPending()) {
        open.remove(connection);
      }
      long took = Math.min(System.nanoTime() - before, job.timeout().toNanos() / LEAST_STEPS);
      ownNanos.merge(connection, pause + took, Long::sum);
    }
    LockSupport.parkNanos(nextRound - System.nanoTime());
  }
}
