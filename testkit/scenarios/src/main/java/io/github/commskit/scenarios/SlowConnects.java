package io.github.commskit.scenarios;

import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.SystemCallFault.Site;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The calls of a sweep after whose failure rank 0's connect is slow to end. It never ends if the
 * acceptor has leaked its socket. So the acceptor is counted without waiting, and all such connects
 * are waited for together.
 */
final class SlowConnects {
  private final Job job;
  private final Workload workload;
  private final BiConsumer<Site, Runnable> withFault;
  private final Set<Site> sites = new LinkedHashSet<>();

  SlowConnects(Job job, Workload workload, BiConsumer<Site, Runnable> withFault) {
    this.job = job;
    this.workload = workload;
    this.withFault = withFault;
  }

  /** Once the connect has been slow, each run ends with rank 0 dead, so that it is not counted. */
  void attemptBriefly(Site site) {
    Rank connector = job.rank(0);
    if (sites.contains(site)) {
      // A new process starts its library here, where neither the fault nor a timeout meets that.
      connector.listen().close();
    }
    withFault.accept(site, () -> workload.attemptBriefly(connect -> sites.add(site)));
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
    job.happensWithin(
        "the slow connects to end",
        job.timeout(),
        () -> {
          open.values().removeIf(connection -> !connection.step().isPending());
          return open.isEmpty();
        });
    open.values().forEach(Connection::discard);
    job.ranks().forEach(rank -> rank.process().restart());
    return open.keySet();
  }
}
