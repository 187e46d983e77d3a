package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Scenario;
import io.github.commskit.SystemCallFault;
import io.github.commskit.SystemCalls;
import io.github.commskit.Unsupported;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;

/** Each fault is tried on a job, and on a connection of each transport. */
@CommsScenario(ranks = 2, parallel = true)
class SystemCallScenario {
  /** Less than any length or cookie has. */
  private static final int FEW_BYTES = 3;

  @Scenario(
      id = "syscall.short-io",
      checks = "A job works when each read and write moves 3 bytes at most.",
      needs = Capability.JOIN)
  void shortIo(Job job) {
    shorten(job, new JobWorkload(job)::runClean);
  }

  @Scenario(
      id = "syscall.short-io",
      checks = "A connection works when each read and write moves 3 bytes at most.",
      needs = Capability.TRANSPORT)
  void shortIoOnTransport(Job job) {
    shorten(
        job,
        () -> {
          Link link = Link.open(job, Link.traced(job, 0), Link.traced(job, 1));
          // Few, since a stack that is polled may move one piece at each poll.
          link.transfer(20 * FEW_BYTES + 1);
          link.close();
        });
  }

  private static void shorten(Job job, Runnable run) {
    if (job.stack().declares("whole-io")) {
      throw new Unsupported(
          "the stack declares `whole-io`: it counts on small reads and writes being whole");
    }
    withEveryCall(
        job,
        run,
        calls -> calls.shorten(FEW_BYTES),
        "with reads and writes of " + FEW_BYTES + " bytes at most",
        "the ranks make no read or write on a TCP socket that a kernel could cut short");
  }

  @Scenario(
      id = "syscall.interrupted",
      checks = "A job works when each socket call that can block first ends with EINTR.",
      needs = Capability.ROOT)
  void interrupted(Job job) {
    interrupt(job, () -> new JobWorkload(job).runWithWaits(rank -> {}));
  }

  @Scenario(
      id = "syscall.interrupted",
      checks = "A connection works when each socket call that can block first ends with EINTR.",
      needs = Capability.TRANSPORT)
  void interruptedOnTransport(Job job) {
    LinkWorkload workload = new LinkWorkload(job);
    interrupt(
        job,
        () -> {
          workload.runTracedWithWaits();
          workload.runWithAFullSocket();
        });
  }

  private static void interrupt(Job job, Runnable run) {
    withEveryCall(
        job,
        run,
        SystemCalls::interrupt,
        "with each call that can block ending with EINTR once",
        "the ranks make no socket call that can block");
  }

  private static void withEveryCall(
      Job job,
      Runnable run,
      Function<SystemCalls, SystemCallFault> fault,
      String circumstance,
      String ifNoneIsHit) {
    List<SystemCallFault> faults =
        job.ranks().list().stream().map(rank -> fault.apply(rank.process().systemCalls())).toList();
    job.during(circumstance, run);
    if (faults.stream().allMatch(each -> each.hits() == 0)) {
      throw Unsupported.faultNotSetUp(ifNoneIsHit);
    }
  }

  @Tag("slow")
  @Scenario(
      id = "syscall.error-sweep",
      checks =
          "When each socket call of a join fails in turn, the job works or gets an error, and"
              + " leaves nothing; a new job works. Needs `deadline` or `abort`.",
      needs = Capability.JOIN)
  void errorSweep(Job job) {
    Jobs.requireDeadlineOrAbort(job);
    CallSweep.failEachCall(job, new JobWorkload(job));
  }

  @Tag("slow")
  @Scenario(
      id = "syscall.error-sweep",
      checks =
          "When each socket call of a connect and an accept fails in turn, the connection works or"
              + " gives an error, and leaves nothing; a new one works.",
      needs = Capability.TRANSPORT)
  void errorSweepOnTransport(Job job) {
    FailingConnect.expectIn(job, () -> CallSweep.failEachCall(job, new LinkWorkload(job)));
  }

  @Tag("slow")
  @Scenario(
      id = "syscall.kill-sweep",
      checks =
          "When a rank is killed at each socket call of its join in turn, the other is left with"
              + " nothing; a new job works. Needs `deadline` or `abort`.",
      needs = Capability.JOIN)
  void killSweep(Job job) {
    Jobs.requireDeadlineOrAbort(job);
    CallSweep.killAtEachCall(job, new JobWorkload(job));
  }

  @Tag("slow")
  @Scenario(
      id = "syscall.kill-sweep",
      checks =
          "When a rank is killed at each socket call of its connect or accept in turn, the other is"
              + " left with nothing; a new connection works.",
      needs = Capability.TRANSPORT)
  void killSweepOnTransport(Job job) {
    FailingConnect.expectIn(job, () -> CallSweep.killAtEachCall(job, new LinkWorkload(job)));
  }
}
