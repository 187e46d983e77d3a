package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;

/** The error paths of a transport on an RDMA device. */
@CommsScenario(ranks = 2, needs = Capability.TRANSPORT, parallel = true)
class VerbsScenario {
  /** None at all, and then so much that a later registration is the one to fail. */
  private static final List<Long> LOCKED_BYTES =
      List.of(0L, 16L << 10, 128L << 10, 1L << 20, 8L << 20, 64L << 20);

  /** More than a transport keeps receives posted. */
  private static final int MOST_WRITES = 300;

  @Tag("long")
  @Scenario(
      id = "verbs.error-sweep",
      checks =
          "When each verbs and RDMA CM call of a connect and an accept fails in turn, the"
              + " connection works or gives an error, and leaves nothing; a new one works.",
      onlyFor = Scenario.RDMA)
  void errorSweep(Job job) {
    FailingConnect.expectIn(
        job, () -> CallSweep.failEachVerbsCall(job, LinkWorkload.measured(job)));
  }

  @Scenario(
      id = "verbs.memlock",
      checks =
          "Under a limit on locked memory, a connection works or gives an error, and leaves"
              + " nothing; a new one works.",
      onlyFor = Scenario.RDMA)
  void memlock(Job job) {
    AtomicBoolean refused = new AtomicBoolean();
    FailingConnect.expectIn(
        job,
        () ->
            job.ranks()
                .forEach(
                    victim ->
                        job.step(
                            "with too little locked memory in " + victim,
                            () -> {
                              Link.faultLeaks(job, job.ranks())
                                  .assertNoneAfter(
                                      "connections with too little locked memory",
                                      () -> {
                                        for (int limit = 0;
                                            limit < LOCKED_BYTES.size()
                                                && !worksUnder(
                                                    job, victim, LOCKED_BYTES.get(limit));
                                            limit++) {
                                          refused.set(true);
                                        }
                                      });
                              Link.proveRecovery(job);
                            })));
    if (!refused.get()) {
      throw Unsupported.faultNotSetUp("a new connection locks no memory");
    }
  }

  private static boolean worksUnder(Job job, Rank victim, long bytes) {
    AtomicBoolean worked = new AtomicBoolean();
    Fault limit = victim.process().limitLockedMemory(bytes);
    job.during(
        "at a limit of " + (bytes >> 10) + " KiB",
        () -> worked.set(new LinkWorkload(job).attempt()));
    limit.undo();
    return worked.get();
  }

  @Scenario(
      id = "verbs.no-receive",
      checks =
          "While the reader posts no receives, a write waits or gives an error. If none gives one,"
              + " all arrive.",
      needs = Capability.DEADLINE,
      onlyFor = Scenario.RDMA)
  void noReceive(Job job) {
    Link link = Link.open(job);
    link.use();
    job.during("with the reader frozen for a while", () -> writeToTheFrozen(job, link));
    link.discard();
    Link.proveRecovery(job);
  }

  private static void writeToTheFrozen(Job job, Link link) {
    long before = refusals(job);
    Fault frozen = link.in().rank().process().freeze();
    List<byte[]> sent = new ArrayList<>();
    Call write;
    do {
      sent.add(job.payload(Link.USUAL_BYTES));
      write = link.out().beginWrite(sent.get(sent.size() - 1), Jobs.holdTimeout(job));
    } while (write.endsWithin(Jobs.shortTimeout(job))
        && write.succeeds()
        && sent.size() < MOST_WRITES);
    boolean ranOut = !write.hasEnded() || refusals(job) > before;
    frozen.undo();
    for (byte[] message : sent) {
      Call read = link.in().beginRead(message.length, job.timeout());
      if (read.succeeds()) {
        link.requireSame("`read`", read.data(), message);
      } else if (write.succeeds()) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "write-arrives-or-fails",
            link.out().rank()
                + " answered all "
                + sent.size()
                + " writes with ok, and number "
                + (sent.indexOf(message) + 1)
                + " never arrived: "
                + read.error().orElse(""));
      } else {
        break;
      }
    }
    if (write.succeeds() && !ranOut) {
      throw Unsupported.faultNotSetUp(
          "the reader had room for all of " + MOST_WRITES + " messages");
    }
  }

  /** How often the writer's device has been told that no receive was posted. */
  private static long refusals(Job job) {
    return job.rank(0).host().rdmaCounters().getOrDefault("rcvd_rnr_err", 0L);
  }
}
