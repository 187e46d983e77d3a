package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.process.JobClock;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.runtime.ReachabilityCheck;
import io.github.commskit.internal.runtime.RuntimeLostException;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.agent.Observation.Part;
import io.github.commskit.wire.agent.ProcessDump;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/**
 * Finds the causes of a failure that are the kit's or the machine's, and so make it an error.
 *
 * @param onTimers whether the stack's right answers depend on its ranks running on time
 */
record KitTrouble(JobProcesses processes, JobClock clock, Timing timing, boolean onTimers) {
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);

  /**
   * With its timers shortened, RAS takes a peer for dead after 3 s. The job's clock misses a
   * stall's first and last moments.
   */
  private static final Duration LONGEST_STALL_ON_TIMERS = Duration.ofSeconds(2);

  /** A rank that spins looks starved too, but on any usable machine it gets more than this. */
  private static final int MOST_TIME_PER_RUNNING_TIME = 12;

  Optional<RuntimeException> lostHost(Throwable thrown) {
    return processes.slots().stream()
        .map(RankSlot::node)
        .distinct()
        .flatMap(node -> node.loss().stream())
        .findFirst()
        .map(loss -> new KitException(loss, thrown));
  }

  /** A cluster's network may have broken since its hosts last reached each other. */
  Optional<RuntimeException> brokenNetwork(Faults faults) {
    List<Node> nodes = processes.slots().stream().map(RankSlot::node).toList();
    try {
      if (nodes.get(0).network().isAClusters() && !faults.dropsPackets()) {
        new ReachabilityCheck().require(nodes);
      }
      return Optional.empty();
    } catch (RuntimeLostException e) {
      return lostHost(e).or(() -> Optional.of(e));
    }
  }

  /** An emulated processor lacks instructions that the machine's has. */
  Optional<RuntimeException> missingInstruction(Failure failure, Throwable cause) {
    return processes.underTest().stream()
        .filter(process -> failure.kind() == FailureKind.CRASH && process.node().slowdown() > 1)
        .filter(process -> process.crashes().stream().anyMatch(ProcessDump::unknownInstruction))
        .findFirst()
        .map(
            process ->
                new KitException(
                    "no verdict on the stack: "
                        + process.who()
                        + " used an instruction that an emulated guest lacks, such as one of AVX;"
                        + " build with -march=x86-64-v2, or use a machine with KVM"
                        + Text.below(List.of(failure.message())),
                    cause));
  }

  /** The kit's deadlines leave out the time in which ranks cannot run, but a stack's own do not. */
  Optional<RuntimeException> pause(Failure failure, Throwable cause) {
    Duration paused = clock.longestPause(longestRequest().plus(timing.step()));
    boolean byATimer =
        failure.kind() == FailureKind.REFUSAL
            || (onTimers && failure.kind() == FailureKind.WRONG_DATA);
    String why;
    if ((byATimer && paused.compareTo(harmfulPause()) >= 0)
        || (failure.kind() == FailureKind.HANG && paused.compareTo(timing.step()) >= 0)) {
      why = "the kit was paused for " + Text.seconds(paused) + "; run the scenario again";
    } else if (byATimer && timedOutUnableToRun()) {
      why = couldNotRun(clock.stalled());
    } else if (byATimer && onTimers && longestStall().compareTo(LONGEST_STALL_ON_TIMERS) > 0) {
      why = couldNotRun(longestStall());
    } else if (byATimer && timedOutInTooLargeAJob()) {
      why =
          "the machine is overloaded by "
              + processes.slots().size()
              + " ranks; lower comms.ranks, or raise comms.timeout";
    } else {
      return Optional.empty();
    }
    return Optional.of(
        new KitException(
            "no verdict on the stack, whose own timers may have run out: "
                + why
                + Text.below(List.of(failure.message())),
            cause));
  }

  /** A rank has no timers while it starts. */
  private Duration longestStall() {
    return clock.longestStall(
        longestSinceSent(
            processes.inService().stream().flatMap(client -> client.firstWork().stream())));
  }

  private static String couldNotRun(Duration stall) {
    return "the ranks could not run for "
        + Text.seconds(stall)
        + ", because they were stopped or the machine is overloaded; lower comms.parallel, or"
        + " raise comms.timeout";
  }

  private Duration harmfulPause() {
    return onTimers
        ? timing.scaled(SHORTEST_PAUSE)
        : harmfulPause(
            timing,
            refusals()
                .min(Comparator.comparing(Exchange::sinceSent))
                .flatMap(Exchange::timeout)
                .orElse(timing.step()));
  }

  /**
   * Half the request's timeout, between half a step and a step. A long timeout includes time that
   * the scenario spends on purpose, and a pause may have ended before a short request began.
   */
  static Duration harmfulPause(Timing timing, Duration timeout) {
    Duration capped = Collections.min(List.of(timeout.dividedBy(2), timing.step()));
    return Collections.max(
        List.of(timing.scaled(SHORTEST_PAUSE), timing.step().dividedBy(2), capped));
  }

  private boolean timedOutUnableToRun() {
    return refusals()
        .anyMatch(
            refused ->
                refused.outlivedItsTimeout()
                    && refused
                            .age()
                            .multipliedBy(MOST_TIME_PER_RUNNING_TIME)
                            .compareTo(refused.wallTime())
                        < 0);
  }

  /** The job's clock looks too seldom at a large job to tell, so ask the kernel for its sums. */
  private boolean timedOutInTooLargeAJob() {
    return Timing.crowding(processes.slots().size()) > 1
        && refusals().anyMatch(Exchange::outlivedItsTimeout)
        && processes.underTest().stream()
            .filter(process -> !process.hasExited())
            .anyMatch(
                process -> waitForACore(process).multipliedBy(2).compareTo(timing.step()) >= 0);
  }

  private Stream<Exchange> refusals() {
    return processes.inService().stream().flatMap(client -> client.lastRefused().stream());
  }

  /** The longest total of any of its threads. */
  private static Duration waitForACore(SupervisedProcess process) {
    try {
      return Duration.ofNanos(
          process
              .handle()
              .observe(Part.SCHEDULING)
              .threads()
              .mapToLong(thread -> thread.usage().delayNanos())
              .max()
              .orElse(0));
    } catch (TestAbortedException closedToUs) {
      return Duration.ZERO;
    }
  }

  /** A pause that was over long before these began cannot have harmed them. */
  private Duration longestRequest() {
    return longestSinceSent(
        processes.inService().stream()
            .flatMap(
                client ->
                    Stream.concat(client.lastRefused().stream(), client.waitingIn().stream())));
  }

  private static Duration longestSinceSent(Stream<Exchange> requests) {
    return requests.map(Exchange::sinceSent).max(Comparator.naturalOrder()).orElse(Duration.ZERO);
  }
}
