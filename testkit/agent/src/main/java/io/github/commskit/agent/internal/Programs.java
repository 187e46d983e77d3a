package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.os.Pipe;
import io.github.commskit.agent.internal.os.Reaper;
import io.github.commskit.agent.internal.os.Reaper.Watched;
import io.github.commskit.agent.internal.os.Spawner;
import io.github.commskit.agent.internal.os.Threads;
import io.github.commskit.agent.internal.os.Visit;
import io.github.commskit.agent.internal.proc.Family;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Frame;
import java.io.IOException;
import java.util.HashMap;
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
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The programs that the kit has spawned: starts them, carries their streams, ends them. */
final class Programs {
  /** A descendant may hold the pipes open after the program itself has ended. */
  private static final long LAST_OUTPUT_MILLIS = 250;

  private static final long KILL_SECONDS = 20;
  private static final int KILL_POLL_MILLIS = 2;

  private final Reaper reaper;
  private final Consumer<Frame> kit;
  private final Family family = new Family(Libc.getpid());
  private final Map<Integer, Program> programs = new ConcurrentHashMap<>();

  /** Input has its own thread, so that a program that never reads blocks nobody else. */
  private record Program(int pid, Pipe input, ExecutorService writer) {
    void closeInput() {
      if (!writer.isShutdown()) {
        writer.execute(input::close);
        writer.shutdown();
      }
    }
  }

  Programs(Reaper reaper, Consumer<Frame> kit) {
    this.reaper = reaper;
    this.kit = kit;
  }

  int spawn(Command.Spawn command) throws IOException {
    int id = command.process();
    Map<String, String> environment = new TreeMap<>(command.environment());
    environment.put(Family.MARKER, String.valueOf(id));
    Watched watched =
        reaper.watch(
            () ->
                Visit.container(
                    command.anchor(),
                    command.user(),
                    () -> Spawner.spawn(command.arguments(), environment, command.directory())));
    Spawner.Child child = watched.child();
    programs.put(
        id,
        new Program(
            child.pid(),
            child.input(),
            Executors.newSingleThreadExecutor(work -> Threads.daemon("input", work))));
    Thread output = Threads.start("output", () -> forward(child.output(), Frame.Kind.STDOUT, id));
    Thread errors = Threads.start("errors", () -> forward(child.errors(), Frame.Kind.STDERR, id));
    Threads.start("exit", () -> reportExit(id, watched.status().join(), List.of(output, errors)));
    return child.pid();
  }

  synchronized void write(int id, byte[] bytes) {
    Program program = programs.get(id);
    if (program != null && !program.writer().isShutdown()) {
      program.writer().execute(() -> program.input().write(bytes));
    }
  }

  synchronized void endInput(int id) {
    Optional.ofNullable(programs.get(id)).ifPresent(Program::closeInput);
  }

  List<Integer> pids(int id) {
    return pids(List.of(id));
  }

  List<Integer> pids(List<Integer> ids) {
    Map<Integer, Integer> marks = new HashMap<>();
    programs.forEach((id, program) -> marks.put(program.pid(), id));
    return family.of(ids, marks);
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

  int killAll() throws IOException {
    int killed = killUntilGone(family::everyone);
    List.copyOf(programs.keySet()).forEach(this::forget);
    return killed;
  }

  private synchronized void forget(int id) {
    Program program = programs.remove(id);
    if (program != null) {
      program.closeInput();
    }
  }

  private static int killUntilGone(Supplier<List<Integer>> living) throws IOException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(KILL_SECONDS);
    Set<Integer> killed = new HashSet<>();
    for (List<Integer> pids = living.get(); !pids.isEmpty(); pids = living.get()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("processes " + pids + " outlived SIGKILL by " + KILL_SECONDS + " s");
      }
      for (int pid : pids) {
        Libc.kill(pid, Libc.SIGKILL);
        killed.add(pid);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(KILL_POLL_MILLIS));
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
        forwarder.join(LAST_OUTPUT_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    kit.accept(new Frame(Frame.Kind.EXIT, id, String.valueOf(status)));
  }
}
