package io.github.commskit.agent.internal.trace;

import com.sun.jna.Platform;
import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.ProcessDump;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** All that the agent does to one program with ptrace. Thread-safe. */
public final class TracedProgram {
  private final Tracer tracer;
  private final Supplier<List<Integer>> pids;
  private final Command.Spawn command;
  private final Observer observer;
  private final CrashRecorder crashes = new CrashRecorder();
  private final ExitRecorder exits;
  private final Map<Integer, Hook> hooks = new ConcurrentHashMap<>();

  /** Makes the traced programs of one agent. */
  public static final class Factory {
    private final SelfTracing selfTracing = new SelfTracing();

    private final Observer observer;

    public Factory(Observer observer) {
      this.observer = observer;
    }

    public TracedProgram create(Command.Spawn command, int leader, Supplier<List<Integer>> pids) {
      return new TracedProgram(command, leader, pids, selfTracing, observer);
    }
  }

  private TracedProgram(
      Command.Spawn command,
      int leader,
      Supplier<List<Integer>> pids,
      SelfTracing selfTracing,
      Observer observer) {
    this.observer = observer;
    this.pids = pids;
    this.command = command;
    this.exits = new ExitRecorder(pid -> command.plain() && pid == leader);
    this.tracer =
        new Tracer(
            leader, pids, command.traceCrashes() && isSupported(), selfTracing, crashes, exits);
  }

  private static boolean isSupported() {
    return Platform.isIntel() && Platform.is64Bit();
  }

  /** Gives the program's wait status to the action, and returns when its tracees have gone too. */
  public void await(IntConsumer onExit) {
    tracer.run(onExit);
  }

  /** A crash before this has returned may leave no stack. */
  public void awaitTracing() throws IOException {
    tracer.awaitStart();
  }

  public ProcessDump.Dumps crashes() {
    return new ProcessDump.Dumps(crashes.crashes());
  }

  public ProcessDump.Dumps exits(int status) {
    return new ProcessDump.Dumps(exits.exits(status));
  }

  public ProcessDump.Dumps threads(int gapMillis, int limitMillis) throws IOException {
    requireSupported();
    return new ProcessDump.Dumps(
        new ThreadSampler(Duration.ofMillis(gapMillis))
            .sample(tracer, Duration.ofMillis(limitMillis), command.hostPaths()));
  }

  public boolean recordOrigins(int hook) throws IOException {
    return add(hook, new OriginRecorder());
  }

  public ProcessDump.Dumps origin(int hook, int pid, String thing) {
    return new ProcessDump.Dumps(
        hooks.get(hook) instanceof OriginRecorder origins ? origins.dump(pid, thing) : List.of());
  }

  public boolean intercept(int hook, CallRule rule) throws IOException {
    return add(
        hook,
        new CallInterceptor(
            rule,
            command,
            observer,
            () -> pids.get().forEach(pid -> Libc.kill(pid, Libc.SIGKILL))));
  }

  public CallRule.Outcome interception(int hook, CallRule.Detail detail) throws IOException {
    if (hooks.get(hook) instanceof CallInterceptor interceptor) {
      return interceptor.outcome(detail);
    }
    throw new IOException("there is no interception " + hook);
  }

  private boolean add(int number, Hook hook) throws IOException {
    requireSupported();
    hooks.put(number, hook);
    tracer.add(hook);
    return true;
  }

  public boolean remove(int number) throws IOException {
    Hook hook = hooks.get(number);
    if (hook != null) {
      tracer.remove(hook);
    }
    return hook != null;
  }

  public boolean detach() throws IOException {
    tracer.detach();
    return true;
  }

  private static void requireSupported() throws IOException {
    if (!isSupported()) {
      throw new IOException("the kit traces x86-64 programs only");
    }
  }
}
