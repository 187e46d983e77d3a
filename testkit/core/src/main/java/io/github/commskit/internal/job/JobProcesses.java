package io.github.commskit.internal.job;

import io.github.commskit.Unsupported;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.fault.Hosts;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.RankLog;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.time.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The processes of one job. They start together, when the first of them is needed. */
final class JobProcesses implements AutoCloseable {
  private final List<RankSlot> slots = new ArrayList<>();
  private final Closer closer = new Closer();
  private final Timeline timeline;
  private final JobMonitor monitor;
  private final Timing timing;
  private final boolean speaksTheProtocol;

  JobProcesses(
      JobPlan plan,
      List<Node> nodes,
      Hosts hosts,
      Timeline timeline,
      JobMonitor monitor,
      Timing timing) {
    this.timeline = timeline;
    this.monitor = monitor;
    this.timing = timing;
    this.speaksTheProtocol = !plan.settings().isPlainProgram();
    String jobName = "job-" + UUID.randomUUID().toString().substring(0, 13);
    for (Node node : nodes) {
      int rank = slots.size();
      Path log = plan.evidence().resolve("rank-" + rank + ".log");
      slots.add(
          new RankSlot(
              rank,
              node,
              hosts.of(rank),
              plan,
              closer.add(new RankLog(rank, log, timeline, plan.settings().secrets())),
              closer.add(
                  new RankDirectories(node.files(), jobName, rank, plan.settings().secrets()))));
    }
  }

  List<RankSlot> slots() {
    return slots;
  }

  /** The slot's process, which starts now, with all others that are due, if it has none. */
  ProtocolClient client(RankSlot slot) {
    if (!speaksTheProtocol) {
      throw new Unsupported(
          "a plain program speaks no rank protocol; use job.programs(), or name a rank program in"
              + " comms.command");
    } else if (slot.client().isEmpty()) {
      startThoseDue();
    }
    return slot.client().orElseThrow();
  }

  /** The process that stands for a rank in faults and in leak checks. */
  SupervisedProcess main(RankSlot slot) {
    return slot.mainProgram().map(SlotProgram::supervised).orElseGet(() -> client(slot).process());
  }

  /** The rank programs in service, and the plain programs that are still at work or have failed. */
  List<SupervisedProcess> underTest() {
    return Stream.concat(
            inService().stream().map(ProtocolClient::process),
            slots.stream()
                .flatMap(slot -> slot.programs().stream())
                .flatMap(program -> program.ifStarted().stream())
                .filter(
                    process ->
                        !process.isExitExpected()
                            && process.exitStatus().filter(ExitStatus::isSuccess).isEmpty()))
        .toList();
  }

  private void startThoseDue() {
    List<RankSlot> due = slots.stream().filter(slot -> slot.client().isEmpty()).toList();
    Duration limit = timing.start(due.size());
    List<ProtocolClient> clients =
        due.stream().map(slot -> slot.start(slots.size(), timeline, monitor)).toList();
    List<Exchange> hellos = clients.stream().map(client -> client.sendHello(limit)).toList();
    for (int index = 0; index < clients.size(); index++) {
      clients.get(index).awaitHello(hellos.get(index));
      due.get(index).nextStart().confirm(clients.get(index).process());
    }
  }

  /** Those that have started and have not been told to end, also if they have died. */
  List<ProtocolClient> inService() {
    return slots.stream()
        .flatMap(slot -> slot.client().stream())
        .filter(client -> !client.process().isExitExpected())
        .toList();
  }

  List<SupervisedProcess> running() {
    return monitor.processes().stream().filter(SupervisedProcess::isRunning).toList();
  }

  boolean areIdle() {
    return slots.stream().allMatch(slot -> slot.numbers().isEmpty())
        && inService().stream()
            .noneMatch(client -> client.isInJob() || client.waitingIn().isPresent());
  }

  /** Kills all that is left. The slots are then due again. */
  void killAll() {
    List<SupervisedProcess> all = monitor.processes();
    all.forEach(SupervisedProcess::expectExit);
    Parallel.forEach(
        all.stream().filter(process -> !process.wasKilled()).toList(), SupervisedProcess::kill);
    slots.forEach(RankSlot::vacate);
    slots.forEach(slot -> slot.programs().clear());
  }

  @Override
  public void close() {
    closer.onClose(this::killAll);
    closer.close();
  }
}
