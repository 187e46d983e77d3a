package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.evidence.EvidenceFile;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.ProcessDump;
import io.github.commskit.wire.agent.ProcessDump.ThreadDump;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Takes the stack traces of one job's ranks, and keeps all of them in its evidence. */
public final class JobStacks implements AutoCloseable {
  private static final Duration SAMPLING_LIMIT = Duration.ofMillis(800);
  private static final Duration LONGEST_GAP_OF_STEPS = Duration.ofMillis(250);

  private final Optional<Unwinder> unwinder;
  private final EvidenceFile file;

  /** Without an unwinder it gives no stacks. */
  public JobStacks(Optional<Unwinder> unwinder, Path file) {
    this.unwinder = unwinder;
    this.file = new EvidenceFile(file);
  }

  public boolean isAvailable() {
    return unwinder.isPresent();
  }

  /**
   * The threads that are in the stack's code.
   *
   * @param polled whether the process does its request in steps. Between two it waits for the kit,
   *     and may seem blocked there, so it is followed for longer
   */
  public List<ThreadStack> threads(SupervisedProcess process, boolean polled) {
    List<ThreadStack> threads = new ArrayList<>(sample(process, Duration.ZERO));
    if (polled && threads.stream().noneMatch(thread -> thread.stack().servesARequest())) {
      sample(process, LONGEST_GAP_OF_STEPS.multipliedBy(process.node().slowdown())).stream()
          .filter(thread -> thread.stack().servesARequest())
          .forEach(threads::add);
    }
    threads.forEach(thread -> keep(process, thread, ""));
    return threads;
  }

  private List<ThreadStack> sample(SupervisedProcess process, Duration gapOfSteps) {
    Duration limit = SAMPLING_LIMIT.multipliedBy(process.node().slowdown());
    return unwind(process, () -> process.handle().tracer().threads(gapOfSteps, limit)).stream()
        .filter(thread -> !thread.stack().own().isEmpty())
        .toList();
  }

  /** The thread whose signal ended the process, or one of its children behind a wrapper. */
  public Optional<ThreadStack> crash(SupervisedProcess process) {
    int signal = process.exitStatus().map(ExitStatus::signal).orElse(0);
    return take(
            process,
            "at its fatal signal",
            () ->
                process.crashes().stream()
                    .filter(
                        dump ->
                            signal == 0
                                ? new ExitStatus(dump.signal()).isFault()
                                : dump.signal() == signal)
                    .limit(1)
                    .toList())
        .stream()
        .findFirst();
  }

  /**
   * The thread that ended the process with a status other than 0. Behind a wrapper, it is that of
   * the first process that had this status and was in the stack's code. Nothing after a return from
   * {@code main}, which leaves no frame.
   */
  public Optional<ThreadStack> exit(SupervisedProcess process) {
    int status =
        process.exitStatus().filter(end -> !end.isSignal()).map(ExitStatus::code).orElse(-1);
    if (status < 0 || !process.isTraced() || process.wasKilled()) {
      return Optional.empty();
    }
    return take(process, "at its exit", () -> process.handle().tracer().exits(status)).stream()
        .filter(thread -> !thread.stack().own().isEmpty() || thread.stack().hasLeftMain())
        .findFirst()
        .filter(thread -> !thread.stack().hasLeftMain());
  }

  /**
   * Unwinds dumps of a process. Where it cannot be traced, the evidence says why.
   *
   * @param occasion completes the heading of each thread in the evidence
   */
  public List<ThreadStack> take(
      SupervisedProcess process, String occasion, Supplier<List<ProcessDump>> dumps) {
    List<ThreadStack> threads = unwind(process, dumps);
    threads.forEach(thread -> keep(process, thread, occasion));
    return threads;
  }

  private List<ThreadStack> unwind(SupervisedProcess process, Supplier<List<ProcessDump>> dumps) {
    List<ThreadStack> threads = new ArrayList<>();
    try {
      for (ProcessDump dump : unwinder.isPresent() ? dumps.get() : List.<ProcessDump>of()) {
        Map<Integer, NativeStack> stacks =
            unwinder.orElseThrow().unwind(dump, process.node().files());
        dump.threads().stream()
            .filter(thread -> stacks.containsKey(thread.id()))
            .forEach(
                thread ->
                    threads.add(
                        new ThreadStack(
                            process.rank(),
                            dump.pid(),
                            dump.signal(),
                            thread,
                            Objects.requireNonNull(stacks.get(thread.id())))));
      }
    } catch (AgentClient.Refusal e) {
      write(process.who() + " has no stack traces: " + e.getMessage());
    }
    return threads;
  }

  private void keep(SupervisedProcess process, ThreadStack stack, String occasion) {
    ThreadDump thread = stack.thread();
    String call = thread.call().isEmpty() || stack.signal() != 0 ? "" : ", in " + thread.call();
    String heading =
        process.who() + ", thread " + thread.id() + " " + thread.name() + call + " " + occasion;
    write(heading.strip() + Text.below(stack.stack().lines()));
  }

  private void write(String paragraph) {
    file.write((paragraph + "\n\n").getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
