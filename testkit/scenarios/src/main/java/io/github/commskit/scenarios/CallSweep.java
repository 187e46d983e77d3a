package io.github.commskit.scenarios;

import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import io.github.commskit.SystemCallFault;
import io.github.commskit.SystemCallFault.Site;
import io.github.commskit.SystemCalls;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Puts a fault at each call that a rank makes to set a workload up, one call at a time. */
final class CallSweep {
  private final Job job;
  private final Workload workload;
  private final Calls calls;
  private final boolean kills;
  private final List<String> uncounted = new ArrayList<>();
  private boolean anyFailed;

  /** Whether the ranks are still the processes that have been warmed up. */
  private boolean warm;

  private Optional<StackFailure> leakOfAll = Optional.empty();

  /**
   * What is swept.
   *
   * @param ranks those that get the faults, and whose leaks are counted
   * @param names none for all socket calls
   * @param togetherFirst whether one leak check of all calls may stand for one of each, which is
   *     quicker if nothing fails
   */
  private record Calls(Ranks ranks, String noun, List<String> names, boolean togetherFirst) {
    static Calls onSockets(Job job) {
      return new Calls(job.ranks(), "socket call", List.of(), false);
    }
  }

  private CallSweep(Job job, Workload workload, Calls calls, boolean kills) {
    this.job = job;
    this.workload = workload;
    this.calls = calls;
    this.kills = kills;
  }

  static void failEachCall(Job job, Workload workload) {
    new CallSweep(job, workload, Calls.onSockets(job), false).run();
  }

  static void killAtEachCall(Job job, Workload workload) {
    new CallSweep(job, workload, Calls.onSockets(job), true).run();
  }

  static void failEachVerbsCall(Job job, Workload workload) {
    new CallSweep(
            job, workload, new Calls(job.ranks(), "verbs call", List.of("verbs"), true), false)
        .run();
  }

  static void failEachAllocation(Job job, Rank victim, Workload workload) {
    Calls calls =
        new Calls(
            job.ranks(victim.index()),
            "allocation on a simulated GPU",
            List.of("gpu-alloc"),
            false);
    new CallSweep(job, workload, calls, false).run();
  }

  private void run() {
    int reached = 0;
    int missed = 0;
    for (Rank victim : calls.ranks()) {
      List<Site> sites = sites(victim);
      Reach reach = new Reach();
      if (!calls.togetherFirst() || anyFailed || !passTogether(victim, sites, reach)) {
        reach = new Reach();
        checkEach(victim, sites, reach);
      }
      reached += reach.reached();
      missed += reach.missed();
      if (!anyFailed && leakOfAll.isPresent()) {
        throw leakOfAll.get();
      }
      if (!anyFailed) {
        reach
            .shortfall(() -> sites(victim))
            .ifPresent(why -> uncounted.add("in " + victim + ", " + why));
      }
    }
    job.note(
        "the sweep reached "
            + reached
            + " calls"
            + (missed == 0 ? "" : "; " + missed + " more came in the first run, and not again"));
    if (anyFailed) {
      uncounted.forEach(job::note);
    } else if (!uncounted.isEmpty()) {
      throw Unsupported.faultNotSetUp(uncounted.get(0) + "; the other calls left nothing behind");
    } else if (reached == 0) {
      throw Unsupported.faultNotSetUp("the ranks make no " + calls.noun() + " for this");
    }
  }

  /** A process that is killed is new each time, and may make calls that it would make only once. */
  private List<Site> sites(Rank victim) {
    job.during("in a run with no fault", workload::runClean);
    if (kills) {
      victim.process().restart();
    }
    SystemCallFault recording =
        victim.process().systemCalls(calls.names().toArray(String[]::new)).record();
    Runnable rest = workload.setUp();
    recording.undo();
    rest.run();
    return recording.sites().stream()
        // The only error that a kernel gives there is EINTR, which is another scenario's.
        .filter(site -> kills || !site.call().equals("epoll_wait"))
        .toList();
  }

  /**
   * A leak does not tell which call is to blame, so it is reported only if no single call has one.
   */
  private boolean passTogether(Rank victim, List<Site> sites, Reach reach) {
    AtomicBoolean counted = new AtomicBoolean();
    boolean passed =
        job.step(
            "with each " + calls.noun() + " of " + victim + " failing in turn",
            () -> {
              try {
                calls
                    .ranks()
                    .leaks()
                    .control(
                        () ->
                            IntStream.range(0, 2 * sites.size())
                                .forEach(run -> workload.runClean()))
                    .assertNoneAfter(
                        "each " + calls.noun() + " had failed in turn",
                        () ->
                            sites.forEach(
                                site ->
                                    job.during(
                                        "after the " + site + " had failed in " + victim,
                                        () -> {
                                          attempt(victim, site, reach, workload::attempt);
                                          workload.runClean();
                                        })));
                counted.set(true);
              } catch (StackFailure failure) {
                leakOfAll = Optional.of(failure).filter(any -> failure.kind() == FailureKind.LEAK);
                if (leakOfAll.isEmpty()) {
                  throw failure;
                }
              } catch (FailingConnect.StillPending pending) {
                // The sweep of single calls meets it again, and says so.
              }
              if (!counted.get()) {
                job.ranks().forEach(rank -> rank.process().restart());
              }
            });
    anyFailed |= !passed;
    return passed && counted.get();
  }

  private void checkEach(Rank victim, List<Site> sites, Reach reach) {
    BiConsumer<Site, Runnable> withFault = (site, run) -> attempt(victim, site, reach, run);
    SlowConnects slow = new SlowConnects(job, workload, withFault);
    warm = false;
    for (Site site : sites) {
      reach.add(site, false);
      check(
          victim,
          site,
          reach,
          kills
              ? () -> withFault.accept(site, () -> workload.attemptWithNew(victim))
              : () -> slow.attemptBriefly(site));
    }
    Set<Site> endless = new HashSet<>();
    if (!slow.sites().isEmpty()) {
      anyFailed |=
          !job.step(
              "with the connects that failed calls of " + victim + " had left pending",
              () -> endless.addAll(slow.findEndless()));
      warm = false;
    }
    for (Site site : slow.sites()) {
      if (endless.contains(site)) {
        noteUncounted(victim, site, new FailingConnect.StillPending(job));
      } else {
        check(victim, site, reach, () -> withFault.accept(site, workload::attempt));
      }
    }
  }

  private String after(Rank victim, Site site) {
    return "after "
        + (kills
            ? victim + " was killed at its " + site
            : "the " + site + " had failed in " + victim);
  }

  private void noteUncounted(Rank victim, Site site, FailingConnect.StillPending why) {
    uncounted.add(after(victim, site) + ", " + why.getMessage());
  }

  /** A failure counts as a hit. */
  private void check(Rank victim, Site site, Reach reach, Runnable episode) {
    AtomicBoolean counted = new AtomicBoolean();
    Runnable count =
        () -> {
          try {
            (kills ? calls.ranks().without(victim) : calls.ranks())
                .leaks()
                .warmUp(warm ? () -> {} : workload::runClean)
                .control(workload::runClean)
                .assertNoneAfter(kills ? "a peer was killed" : "a failed " + site.call(), episode);
            job.during("in a new run with no fault", workload::runClean);
            counted.set(true);
          } catch (FailingConnect.StillPending pending) {
            noteUncounted(victim, site, pending);
            job.ranks().forEach(rank -> rank.process().restart());
          }
        };
    if (!job.step(after(victim, site), count)) {
      anyFailed = true;
      reach.add(site, true);
    }
    warm = counted.get();
  }

  private void attempt(Rank victim, Site site, Reach reach, Runnable run) {
    if (kills) {
      victim.process().restart();
    }
    SystemCalls call = victim.process().systemCalls(site.call()).on(site.socket()).nth(site.nth());
    SystemCallFault fault = kills ? call.kill() : call.fail();
    run.run();
    fault.undo();
    reach.add(site, fault.hits() > 0);
    if (kills) {
      victim.process().restart();
    }
  }
}
