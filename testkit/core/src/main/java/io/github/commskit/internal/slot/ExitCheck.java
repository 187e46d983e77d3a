package io.github.commskit.internal.slot;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.time.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Waits for ranks that have been asked to exit, and checks how they did. */
public record ExitCheck(JobMonitor monitor) {
  /** LeakSanitizer and Valgrind do their work at the exit, whatever {@code comms.timeout} is. */
  private static final Duration LEAST_LIMIT = Duration.ofSeconds(10);

  /**
   * Fails on a fatal signal, and on any other bad status.
   *
   * @param occasion what they were to exit on, such as "`quit`"
   * @param request asks one to exit
   * @return those that did not exit in time
   */
  public List<SupervisedProcess> await(
      List<ProtocolClient> clients, String occasion, Consumer<ProtocolClient> request) {
    List<SupervisedProcess> leaving = clients.stream().map(ProtocolClient::process).toList();
    Map<SupervisedProcess, Integer> earlierCrashes = new HashMap<>();
    leaving.forEach(process -> earlierCrashes.put(process, process.crashes().size()));
    clients.forEach(request);
    BooleanSupplier allGone = () -> leaving.stream().allMatch(SupervisedProcess::hasExited);
    Timing timing = monitor.timing();
    if (!monitor.await("the ranks to exit", timing.step(), allGone) && isAtWork(leaving)) {
      monitor.await("the ranks to exit", timing.scaled(LEAST_LIMIT).minus(timing.step()), allGone);
    }

    boolean anyEndedWell =
        leaving.stream()
            .flatMap(process -> process.exitStatus().stream())
            .anyMatch(ExitStatus::isSuccess);
    List<StackFailure> failures = new ArrayList<>();
    for (ProtocolClient client : clients) {
      SupervisedProcess process = client.process();
      process
          .exitStatus()
          .map(status -> statusBehind(process, status, earlierCrashes.getOrDefault(process, 0)))
          .filter(status -> !status.isSuccess())
          .ifPresent(
              status -> {
                // A rank that is still in a job may take its peer's exit for that peer's death.
                if (status.maySignalShutdown()
                    || (status.kind() == FailureKind.EXIT && client.isInJob() && anyEndedWell)) {
                  monitor.timeline().warn(process.who() + " " + status + " after " + occasion);
                } else {
                  failures.add(failure(process, status, occasion));
                }
              });
    }
    if (!failures.isEmpty()) {
      throw Collections.min(
          failures, Comparator.comparing(StackFailure::kind, Failure.WORST_FIRST));
    }
    return leaving.stream().filter(process -> !process.hasExited()).toList();
  }

  private static boolean isAtWork(List<SupervisedProcess> leaving) {
    return leaving.stream()
        .anyMatch(
            process -> !process.hasExited() && process.handle().activity(Optional.empty()).busy());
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

  private static StackFailure failure(
      SupervisedProcess process, ExitStatus status, String occasion) {
    return new Symptom(process.rank(), status + " at its exit")
        .toFailure(
            status.kind(),
            process.who()
                + " "
                + status
                + (status.kind() == FailureKind.CRASH ? " at its exit," : "")
                + " after "
                + occasion
                + process.log().lastOutput());
  }
}
