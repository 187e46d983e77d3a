package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Children;
import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.os.Namespaces;
import io.github.commskit.agent.internal.os.Pipe;
import io.github.commskit.agent.internal.os.Spawner;
import io.github.commskit.agent.internal.os.Threads;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.agent.internal.proc.ProcessTree;
import io.github.commskit.agent.internal.trace.TracedProgram;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Frame;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The programs that the kit has spawned: starts them, carries their streams, ends them. */
final class Programs {
  /** A descendant may hold the pipes open after the program itself has ended. */
  private static final long LAST_OUTPUT_MILLIS = 250;

  private static final long KILL_SECONDS = 20;
  private static final int KILL_POLL_MILLIS = 2;

  private final Children children;
  private final Consumer<Frame> kit;
  private final ProcessTree tree = new ProcessTree(Libc.getpid());
  private final TracedProgram.Factory tracing;
  private final Map<Integer, Program> programs = new ConcurrentHashMap<>();

  /** Input has its own thread, so that a program that never reads blocks nobody else. */
  private record Program(
      Command.Spawn command,
      Pipe input,
      ExecutorService writer,
      AtomicInteger unwritten,
      TracedProgram traced) {
    void closeInput() {
      if (!writer.isShutdown()) {
        writer.execute(input::close);
        writer.shutdown();
      }
    }
  }

  Programs(Children children, Observer observer, Consumer<Frame> kit) {
    this.tracing = new TracedProgram.Factory(observer);
    this.children = children;
    this.kit = kit;
  }

  int spawn(Command.Spawn command) throws IOException {
    int id = command.process();
    Map<String, String> environment = new TreeMap<>(command.environment());
    environment.put(ProcessTree.MARKER, String.valueOf(id));
    Spawner.Child child =
        children.start(
            () ->
                Namespaces.container(
                    command.anchor(),
                    command.user(),
                    () ->
                        Spawner.spawn(
                            command.plain()
                                ? Spawner.held(
                                    command.arguments(), environment, command.directory())
                                : command.arguments(),
                            environment,
                            command.directory(),
                            command.extraDescriptors())));
    tree.add(id, child.pid());
    TracedProgram traced = tracing.create(command, child.pid(), () -> pids(id));
    programs.put(
        id,
        new Program(
            command,
            child.input(),
            Executors.newSingleThreadExecutor(work -> Threads.daemon("input", work)),
            new AtomicInteger(),
            traced));
    Thread output = Threads.start("output", () -> forward(child.output(), Frame.Kind.STDOUT, id));
    Thread errors = Threads.start("errors", () -> forward(child.errors(), Frame.Kind.STDERR, id));
    Threads.start(
        "tracer",
        () ->
            traced.await(
                status -> {
                  children.forget(child.pid());
                  Threads.start("exit", () -> reportExit(id, status, List.of(output, errors)));
                }));
    traced.awaitTracing();
    return child.pid();
  }

  synchronized void write(int id, byte[] bytes) {
    Program program = programs.get(id);
    if (program != null && !program.writer().isShutdown()) {
      program.unwritten().incrementAndGet();
      program
          .writer()
          .execute(
              () -> {
                program.input().write(bytes);
                program.unwritten().decrementAndGet();
              });
    }
  }

  /** On a busy machine, a look at a program can overtake the request that is to wake it. */
  boolean awaitsInput(int id) {
    Program program = programs.get(id);
    return program != null && program.unwritten().get() > 0;
  }

  synchronized void endInput(int id) {
    Optional.ofNullable(programs.get(id)).ifPresent(Program::closeInput);
  }

  List<Integer> pids(int id) {
    return tree.byProgram().getOrDefault(id, List.of());
  }

  /** For the many looks that a job takes at all of its ranks at once. */
  List<Integer> recentPids(int id) {
    return tree.recently().getOrDefault(id, List.of());
  }

  Map<Integer, List<Integer>> pidsOfAll() {
    if (programs.isEmpty()) {
      tree.forgetProcesses();
      return Map.of();
    }
    Map<Integer, List<Integer>> all = tree.byProgram();
    all.getOrDefault(ProcessTree.NO_PROGRAM, List.of()).forEach(this::reapIfOrphan);
    all.remove(ProcessTree.NO_PROGRAM);
    return all;
  }

  TracedProgram traced(int id) throws IOException {
    Program program = programs.get(id);
    if (program == null) {
      throw new IOException("the program has been killed");
    }
    return program.traced();
  }

  int anchor(int id) {
    Program program = programs.get(id);
    return program == null ? 0 : program.command().anchor();
  }

  long memoryLimit(int id) {
    Program program = programs.get(id);
    return program == null ? Long.MAX_VALUE : program.command().memoryLimit();
  }

  void reapIfOrphan(int pid) {
    if (ProcFiles.status(String.valueOf(pid), "State").startsWith("Z")) {
      children.reapIfOrphan(pid);
    }
  }

  int signal(int id, int signal) {
    int reached = 0;
    for (int pid : pids(id)) {
      reached += Libc.kill(pid, signal) == 0 ? 1 : 0;
    }
    return reached;
  }

  int kill(int id) throws IOException {
    int killed = killUntilGone(() -> pids(id));
    forget(id);
    return killed;
  }

  /** Without a namespace to tell them apart, they may be those of a program that still runs. */
  int killOrphans(int anchor) throws IOException {
    if (anchor == 0 && !programs.isEmpty()) {
      return 0;
    }
    return killUntilGone(
        () ->
            pids(ProcessTree.NO_PROGRAM).stream()
                .filter(pid -> anchor == 0 || ProcFiles.sharesNetwork(pid, anchor))
                .filter(pid -> !children.isAwaited(pid))
                .toList());
  }

  void killAll() throws IOException {
    killUntilGone(() -> tree.byProgram().values().stream().flatMap(List::stream).toList());
  }

  private synchronized void forget(int id) {
    Program program = programs.remove(id);
    if (program != null) {
      program.closeInput();
    }
    tree.remove(id);
  }

  private int killUntilGone(Supplier<List<Integer>> living) throws IOException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(KILL_SECONDS);
    Set<Integer> killed = new HashSet<>();
    for (List<Integer> pids = living.get(); !pids.isEmpty(); pids = living.get()) {
      for (int pid : pids) {
        Libc.kill(pid, Libc.SIGKILL);
        killed.add(pid);
      }
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("processes " + pids + " outlived SIGKILL by " + KILL_SECONDS + " s");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(KILL_POLL_MILLIS));
      pids.forEach(this::reapIfOrphan);
    }
    return killed.size();
  }

  private void forward(Pipe pipe, Frame.Kind kind, int id) {
    try (pipe) {
      pipe.drain(bytes -> kit.accept(new Frame(kind, id, bytes)));
    }
  }

  private void reportExit(int id, int status, List<Thread> forwarders) {
    try {
      for (Thread forwarder : forwarders) {
        // With no process left the pipe's end is sure to come, however busy the machine is.
        forwarder.join(LAST_OUTPUT_MILLIS);
        if (forwarder.isAlive() && pids(id).isEmpty()) {
          forwarder.join(TimeUnit.SECONDS.toMillis(KILL_SECONDS) / 4);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    kit.accept(new Frame(Frame.Kind.EXIT, id, String.valueOf(status)));
  }
}
