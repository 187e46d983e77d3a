package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.DescriptorLimit;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Stray;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** What a host does to a process. */
@CommsScenario(ranks = 2, parallel = true)
class ProcessScenario {
  /** The set that {@code select} takes ends at 1023. */
  private static final int INHERITED = 1100;

  private static final Duration SHORTAGE = Duration.ofSeconds(2);

  /** Room for a long line ten times a second, and not for one in each turn of a loop. */
  private static final int MOST_LOGGED_BYTES = 16 << 10;

  @Scenario(
      id = "process.high-descriptors",
      checks = "A job works in processes that inherit 1,100 descriptors.",
      needs = Capability.ROOT)
  void highDescriptors(Job job) {
    inherit(job, new JobWorkload(job));
  }

  @Scenario(
      id = "process.high-descriptors",
      checks = "A connection works in processes that inherit 1,100 descriptors.",
      needs = Capability.TRANSPORT)
  void highDescriptorsOnTransport(Job job) {
    inherit(job, new LinkWorkload(job));
  }

  private static void inherit(Job job, Workload workload) {
    job.ranks().forEach(rank -> rank.process().inheritDescriptors(INHERITED));
    job.during("with descriptors above " + INHERITED, workload::runClean);
  }

  @Scenario(
      id = "process.no-descriptors",
      checks =
          "A root that has a connection waiting and no descriptor for it does not flood its log; a"
              + " new job works.",
      needs = Capability.ROOT)
  void noDescriptors(Job job) {
    WaitingRoot root = WaitingRoot.start(job, Jobs.holdTimeout(job).plus(SHORTAGE));
    exhaust(job, job.rank(0), root.ports(), () -> {});
    root.endEitherWay();
    Jobs.proveRecovery(job);
  }

  @Scenario(
      id = "process.no-descriptors",
      checks =
          "A listener that has a connection waiting and no descriptor for it does not flood its"
              + " log; a new one works.",
      needs = Capability.TRANSPORT)
  void noDescriptorsOnTransport(Job job) {
    // What a stack opens on first need is not what this is about.
    Link.runWhole(job);
    Acceptor acceptor = new Acceptor(job, job.rank(1));
    // One request only: the log lines of more would be the scenario's doing.
    exhaust(job, job.rank(1), acceptor.ports(), acceptor::hasAccepted);
    acceptor.endEitherWay(job.rank(0));
    Link.proveRecovery(job);
  }

  private static void exhaust(Job job, Rank rank, List<Port> ports, Runnable accept) {
    if (ports.isEmpty()) {
      throw Unsupported.faultNotSetUp("the transport has no TCP listener");
    }
    DescriptorLimit limit = rank.process().limitDescriptors(0);
    long before = rank.process().resourceUse().logBytes();
    // An accept that blocks has set a descriptor aside already, which the first one takes.
    // One that polls gets its error with no connection, and may have closed its listener by now.
    StrayVisits.visit(ports, List.of(Stray.close(), Stray.close()));
    accept.run();
    LongSupplier logged = () -> rank.process().resourceUse().logBytes() - before;
    if (job.happensWithin(
        "a flood in the log", SHORTAGE, () -> logged.getAsLong() > MOST_LOGGED_BYTES)) {
      throw new StackFailure(
          FailureKind.LEAK,
          "log-not-flooded",
          rank
              + " floods its log while it has no descriptor for a waiting connection: more than "
              + (MOST_LOGGED_BYTES >> 10)
              + " KiB within "
              + SHORTAGE.toSeconds()
              + " s");
    }
    if (!limit.holds()) {
      throw Unsupported.faultNotSetUp("the stack raises its own descriptor limit");
    }
    limit.undo();
  }

  @Scenario(
      id = "process.stop-continue",
      checks =
          "A rank that is stopped and continued while it waits, as by Ctrl-Z or a debugger, goes"
              + " on.",
      needs = Capability.JOIN)
  void stopAndContinue(Job job) {
    stopInEachWait(job, new JobWorkload(job));
  }

  @Scenario(
      id = "process.stop-continue",
      checks =
          "A rank that is stopped and continued while it waits in accept, then in read, goes on.",
      needs = Capability.TRANSPORT)
  void stopAndContinueOnTransport(Job job) {
    stopInEachWait(job, new LinkWorkload(job));
  }

  private static void stopInEachWait(Job job, Workload workload) {
    Consumer<Rank> stop =
        rank -> {
          rank.process().freeze().undo();
          job.settle();
        };
    job.during("with the waiting rank stopped and continued", () -> workload.runWithWaits(stop));
  }
}
