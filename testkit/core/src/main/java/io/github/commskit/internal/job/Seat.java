package io.github.commskit.internal.job;

import io.github.commskit.Capability;
import io.github.commskit.DescriptorLimit;
import io.github.commskit.Fault;
import io.github.commskit.RankProcess;
import io.github.commskit.internal.fault.ProcessFaults;
import io.github.commskit.internal.observe.Quiet;
import io.github.commskit.internal.observe.Subject;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.EvidenceFile;
import io.github.commskit.internal.session.Launch;
import io.github.commskit.internal.session.RankSession;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rank's place in a job, which one process after another may take. */
final class Seat implements RankProcess, AutoCloseable {
  private static final int NUMBERS = 1024;

  private final Stage stage;
  private final Crew crew;
  private final int index;
  private final NodeHost host;
  private final EvidenceFile log;
  private final Map<String, Optional<String>> variables = new HashMap<>();
  private final BitSet numbersInUse = new BitSet();
  private Optional<List<String>> otherCommand = Optional.empty();
  private @Nullable RankSession session;

  Seat(Stage stage, Crew crew, int index) {
    this.stage = stage;
    this.crew = crew;
    this.index = index;
    this.host = new NodeHost(stage, crew, index);
    this.log = new EvidenceFile(stage.plan().evidence().resolve("rank-" + index + ".log"));
  }

  static String who(int index) {
    return "rank " + index;
  }

  int index() {
    return index;
  }

  NodeHost host() {
    return host;
  }

  boolean isDue() {
    return session == null;
  }

  boolean isRunning() {
    return session != null && !session.isReleased();
  }

  RankSession launch() {
    JobPlan plan = stage.plan();
    Map<String, String> environment =
        plan.program()
            .environment(host.node(), index, plan.nodes().size(), plan.stack().transport());
    environment.put("COMMS_ADDRESS", host.address());
    environment.put("COMMS_SCENARIO", plan.id());
    if (host.node().kind() != Node.Kind.GUEST) {
      environment.put("COMMS_SHARED_DIR", stage.sharedDirectory().toString());
    }
    if (!plan.ras()) {
      // RAS opens and closes links on timers of its own, which would blur every other count.
      environment.putIfAbsent("NCCL_RAS_ENABLE", "0");
    }
    variables.forEach((name, value) -> environment.compute(name, (key, old) -> value.orElse(null)));
    numbersInUse.clear();
    session =
        RankSession.start(
            new Launch(
                who(index),
                host.node(),
                otherCommand.orElseGet(() -> plan.program().command()),
                environment,
                plan.settings().baseDirectory(),
                log,
                stage.transcript()),
            stage.watch());
    return session;
  }

  RankSession session() {
    if (isDue()) {
      crew.startThoseDue();
    }
    return Objects.requireNonNull(session);
  }

  Subject subject() {
    return new Subject(who(index), host.node(), session().process());
  }

  /** A number for a listener or a connection. */
  int takeNumber() {
    session();
    int number = numbersInUse.nextClearBit(0);
    if (number >= NUMBERS) {
      throw new IllegalStateException(
          who(index)
              + " has "
              + NUMBERS
              + " listeners and connections open, which is all that the protocol allows");
    }
    numbersInUse.set(number);
    return number;
  }

  void returnNumber(int number) {
    numbersInUse.clear(number);
  }

  @Override
  public void setVariable(String name, String value) {
    variables.put(name, Optional.of(value));
  }

  @Override
  public void unsetVariable(String name) {
    variables.put(name, Optional.empty());
  }

  @Override
  public void useReferenceStack() {
    DeclaredStack stack = stage.plan().stack();
    stack.require(Capability.WIRE);
    setVariable("COMMS_WIRE", stack.wire().orElseThrow());
    useCommand(stage.plan().program().workshop().programs().rank(List.of("reference")));
  }

  @Override
  public void useCommand(List<String> command) {
    if (command.isEmpty()) {
      throw new IllegalArgumentException("a command needs at least a program");
    }
    otherCommand = Optional.of(List.copyOf(command));
  }

  @Override
  public boolean quit() {
    return exitsAfter(RankSession::quit);
  }

  @Override
  public boolean endInput() {
    return exitsAfter(RankSession::endInput);
  }

  private boolean exitsAfter(Consumer<RankSession> farewell) {
    RankSession leaving = session();
    farewell.accept(leaving);
    return stage.watch().await(stage.plan().timeout(), leaving::hasExited);
  }

  @Override
  public void kill() {
    RankSession victim = session();
    stage.watch().throwTrouble();
    victim.release();
    faults().kill();
  }

  @Override
  public void restart() {
    if (isRunning()) {
      kill();
    }
    session = null;
  }

  @Override
  public Fault freeze() {
    return faults().freeze();
  }

  @Override
  public void signal(int number) {
    faults().signal(number);
    Quiet.await(stage.watch(), List.of(subject()), stage.plan().slowdown());
  }

  @Override
  public DescriptorLimit limitDescriptors(int spare) {
    return faults().limitDescriptors(spare);
  }

  private ProcessFaults faults() {
    return new ProcessFaults(subject(), stage.faults(), stage.watch(), stage.plan().timeout());
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
