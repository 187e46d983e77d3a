package io.github.commskit.internal.job;

import io.github.commskit.Host;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.RankLog;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.session.ProtocolClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rank's place in a job, which one process after another may take. */
final class RankSlot {
  private final int index;
  private final Node node;
  private final Host host;
  private final JobPlan plan;
  private final RankLog log;
  private final RankDirectories directories;
  private final NextStart nextStart = new NextStart();
  private final ReferenceNumbers numbers;
  private final List<SlotProgram> programs = new ArrayList<>();
  private @Nullable ProtocolClient client;

  RankSlot(
      int index, Node node, Host host, JobPlan plan, RankLog log, RankDirectories directories) {
    this.index = index;
    this.node = node;
    this.plan = plan;
    this.log = log;
    this.directories = directories;
    this.numbers = new ReferenceNumbers(Text.rank(index));
    this.host = host;
  }

  int index() {
    return index;
  }

  Node node() {
    return node;
  }

  RankLog log() {
    return log;
  }

  RankDirectories directories() {
    return directories;
  }

  NextStart nextStart() {
    return nextStart;
  }

  ReferenceNumbers numbers() {
    return numbers;
  }

  /** The address that the next process is told to use. */
  String address() {
    return host.address();
  }

  Host host() {
    return host;
  }

  /** Nothing until its process has started, and again after {@link #vacate}. */
  Optional<ProtocolClient> client() {
    return Optional.ofNullable(client);
  }

  void vacate() {
    client = null;
    numbers.clear();
  }

  /** The plain programs that have been prepared here, in their order. */
  List<SlotProgram> programs() {
    return programs;
  }

  /** The plain program that stands for the rank, if no rank program does. */
  Optional<SlotProgram> mainProgram() {
    return client != null || programs.isEmpty()
        ? Optional.empty()
        : Optional.of(programs.get(programs.size() - 1));
  }

  /** What any process here gets. */
  Map<String, String> environment(int size) {
    Map<String, String> environment =
        plan.program().environment(node, index, size, plan.stack().transport());
    directories.describeIn(environment);
    environment.put("COMMS_ADDRESS", address());
    environment.put("COMMS_SCENARIO", plan.id());
    plan.variables().forEach(environment::putIfAbsent);
    return environment;
  }

  ProtocolClient start(int size, Timeline timeline, JobMonitor monitor) {
    Map<String, String> environment = environment(size);
    plan.stack().hello().preload().ifPresent(list -> environment.put("LD_PRELOAD", list));
    SupervisedProcess process =
        new SupervisedProcess(index, Text.rank(index), node, log, timeline, monitor);
    ProtocolClient started = new ProtocolClient(process, timeline, monitor);
    process.start(
        nextStart.apply(plan.program().launch(node, environment, plan.unwinder().isPresent())),
        started);
    client = started;
    return started;
  }
}
