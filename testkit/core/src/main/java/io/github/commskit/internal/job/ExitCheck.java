package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Waits for ranks that have been asked to exit, and judges how they did. */
record ExitCheck(JobMonitor monitor, Timeline timeline, Timing timing) {
  /** LeakSanitizer and Valgrind do their work at the exit, whatever {@code comms.timeout} is. */
  private static final Duration LEAST_LIMIT = Duration.ofSeconds(10);

  private static final int SIGPIPE = 13;

  /**
   * Fails on a fatal signal, and notes any other bad status.
   *
   * @param occasion what they were to exit on, such as "`quit`"
   * @return those that did not exit in time
   */
  List<SupervisedProcess> await(List<SupervisedProcess> leaving, String occasion) {
    BooleanSupplier allGone = () -> leaving.stream().allMatch(SupervisedProcess::hasExited);
    Duration more = timing.scaled(LEAST_LIMIT).minus(timing.step());
    if (!monitor.await("the ranks to exit", timing.step(), allGone) && isAtWork(leaving)) {
      monitor.await("the ranks to exit", more, allGone);
    }
    for (SupervisedProcess process : leaving) {
      process.exitStatus().ifPresent(status -> judge(process, status, occasion));
    }
    return leaving.stream().filter(process -> !process.hasExited()).toList();
  }

  private static boolean isAtWork(List<SupervisedProcess> leaving) {
    return leaving.stream()
        .anyMatch(process -> !process.hasExited() && process.handle().activity().busy());
  }

  /** A wrapper script that ends its children with `kill 0` dies of a signal too, and is healthy. */
  private void judge(SupervisedProcess process, ExitStatus status, String occasion) {
    if (status.isFault() || status.signal() == SIGPIPE) {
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
