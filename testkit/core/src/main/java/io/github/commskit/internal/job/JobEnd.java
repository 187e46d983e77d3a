package io.github.commskit.internal.job;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.inspection.RankOutput;
import io.github.commskit.internal.leak.LateChecks;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.request.UnreadCalls;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.slot.ExitCheck;
import io.github.commskit.internal.slot.JobProcesses;
import java.util.List;

/** The checks at the end of a scenario that has not failed. */
record JobEnd(
    JobProcesses processes,
    Faults faults,
    UnreadCalls unread,
    LateChecks lateChecks,
    RankOutput output) {

  /** For a scenario that ran to its end. */
  void checkWhatIsOpen() {
    processes.requireNoDeath();
    unread.finish();
    lateChecks.run();
  }

  /** Lets the idle ranks exit, and reads what sanitizers have to say. */
  void checkExits() {
    processes.awaitLeftovers();
    processes.requireNoDeath();
    List<ProtocolClient> idle =
        processes.inService().stream().filter(client -> client.waitingIn().isEmpty()).toList();
    processes.inService().stream()
        .filter(client -> !idle.contains(client))
        .forEach(client -> client.process().kill());
    // One rank's exit may end the job for the others, which is no failure from here on.
    idle.forEach(client -> client.process().expectExit());
    faults.close();
    JobMonitor monitor = processes.monitor();
    List<SupervisedProcess> staying =
        new ExitCheck(monitor).await(idle, "`quit`", ProtocolClient::quit);
    if (!staying.isEmpty()) {
      SupervisedProcess late = staying.get(0);
      throw new Symptom(late.rank(), "its exit")
          .toFailure(
              FailureKind.HANG,
              late
                  + " hangs: it did not exit on `quit` within "
                  + Text.seconds(monitor.timing().step()));
    }
    if (output.hasSanitizerReport()) {
      throw new StackFailure(FailureKind.SANITIZER, "");
    }
    output
        .sanitizerTrouble()
        .ifPresent(
            words -> {
              throw new KitException(words);
            });
  }
}
