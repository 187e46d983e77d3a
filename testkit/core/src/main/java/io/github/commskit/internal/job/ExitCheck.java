package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Waits for ranks that have been asked to exit, and judges how they did. */
record ExitCheck(JobMonitor monitor, Timeline timeline, Timing timing) {
  /** LeakSanitizer and Valgrind do their work at the exit, whatever {@code comms.timeout} is. */
  private static final Duration LEAST_LIMIT = Duration.ofSeconds(10);

  private static final int SIGPIPE = 13;

  /** SIGHUP, SIGINT, SIGKILL and SIGTERM, with which a wrapper script may end its process group. */
  private static final Set<Integer> SENT_ON_PURPOSE = Set.of(1, 2, 9, 15);

  /**
   * Fails on a fatal signal, and notes any other bad status.
   *
   * @param occasion what they were to exit on, such as "`quit`"
   * @param request asks them to exit
   * @return those that did not exit in time
   */
  List<SupervisedProcess> await(
      List<SupervisedProcess> leaving, String occasion, Runnable request) {
    Map<SupervisedProcess, Integer> earlierCrashes = new HashMap<>();
    leaving.forEach(process -> earlierCrashes.put(process, process.crashes().size()));
    request.run();
    BooleanSupplier allGone = () -> leaving.stream().allMatch(SupervisedProcess::hasExited);
    Duration more = timing.scaled(LEAST_LIMIT).minus(timing.step());
    if (!monitor.await("the ranks to exit", timing.step(), allGone) && isAtWork(leaving)) {
      monitor.await("the ranks to exit", more, allGone);
    }
    for (SupervisedProcess process : leaving) {
      process
          .exitStatus()
          .ifPresent(
              status ->
                  judge(
                      process,
                      statusBehind(process, status, earlierCrashes.getOrDefault(process, 0)),
                      occasion));
    }
    return leaving.stream().filter(process -> !process.hasExited()).toList();
  }

  private static boolean isAtWork(List<SupervisedProcess> leaving) {
    return leaving.stream()
        .anyMatch(process -> !process.hasExited() && process.handle().activity().busy());
  }

  /** A wrapper script may hide that the program has crashed, as a pipe into {@code tee} does. */
  private static ExitStatus statusBehind(
      SupervisedProcess process, ExitStatus status, int earlierCrashes) {
    return status.isFault()
        ? status
        : process.crashes().stream()
            .skip(earlierCrashes)
            .map(dump -> new ExitStatus(dump.signal()))
            .filter(ExitStatus::isFault)
            .findFirst()
            .orElse(status);
  }

  private void judge(SupervisedProcess process, ExitStatus status, String occasion) {
    if (status.isFault()
        || status.signal() == SIGPIPE
        || (status.isSignal() && !SENT_ON_PURPOSE.contains(status.signal()))) {
      throw new Symptom(process.rank(), status + " at its exit")
          .toFailure(
              FailureKind.CRASH,
              process.who()
                  + " "
                  + status
                  + " at its exit, after "
                  + occasion
                  + process.log().lastOutput());
    } else if (!status.isSuccess()) {
      timeline.note("warning: " + process.who() + " " + status + " after " + occasion);
    }
  }
}
