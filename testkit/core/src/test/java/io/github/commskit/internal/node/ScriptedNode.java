package io.github.commskit.internal.node;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.ProgramListener;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.protocol.Request;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/** A node whose programs are a function from request to output, for tests that need no process. */
public final class ScriptedNode implements Node {
  private final BiConsumer<Program, Request> script;
  private final List<Program> programs = new CopyOnWriteArrayList<>();
  private final AtomicInteger resets = new AtomicInteger();
  private volatile Optional<String> resetError = Optional.empty();
  private volatile Optional<String> loss = Optional.empty();

  /** The script gets every request but {@code hello}. */
  public ScriptedNode(BiConsumer<Program, Request> script) {
    this.script = script;
  }

  public List<Program> programs() {
    return programs;
  }

  public int resets() {
    return resets.get();
  }

  public void failResets(String why) {
    resetError = Optional.of(why);
  }

  public void lose(String how) {
    loss = Optional.of(how);
  }

  /** One start of the scripted program. */
  public final class Program implements NodeProcess {
    private final Launch launch;
    private final ProgramListener listener;
    private volatile boolean alive = true;
    private volatile boolean stopped;
    private volatile boolean computes;
    private final AtomicInteger ticks = new AtomicInteger();
    private volatile Duration agentDelay = Duration.ZERO;

    Program(Launch launch, ProgramListener listener) {
      this.launch = launch;
      this.listener = listener;
    }

    public Map<String, String> environment() {
      return launch.environment();
    }

    public boolean isAlive() {
      return alive;
    }

    /** As by a signal from outside the scenario. */
    public void setStopped(boolean now) {
      stopped = now;
    }

    public void compute() {
      computes = true;
    }

    /** Makes each observation take this long. */
    public void setAgentDelay(Duration delay) {
      agentDelay = delay;
    }

    public void print(String text) {
      listener.onStdout(text.getBytes(StandardCharsets.UTF_8));
    }

    public void answer(Request request, String rest) {
      print("@comms " + request.number() + " " + rest + "\n");
    }

    public void exit(int waitStatus) {
      if (alive) {
        alive = false;
        listener.onExit(waitStatus);
      }
    }

    @Override
    public void write(byte[] line) {
      Request request = Request.parse(line);
      if (request.verb().equals("hello")) {
        answer(request, "ok protocol=1 stack=scripted can=");
      } else {
        script.accept(this, request);
      }
    }

    @Override
    public void endInput() {
      exit(0);
    }

    @Override
    public int signal(int number) {
      return alive ? 1 : 0;
    }

    @Override
    public int kill() {
      int killed = signal(0);
      exit(9);
      return killed;
    }

    @Override
    public Observation observe(Observation.Part... parts) {
      LockSupport.parkNanos(agentDelay.toNanos());
      Observation.Task task =
          new Observation.Task(
              1,
              1,
              "scripted",
              stopped ? 'T' : computes ? 'R' : 'S',
              new Observation.Usage(
                  computes && !stopped ? ticks.incrementAndGet() : ticks.get(), 0, 0, 1, 0, 0),
              "");
      return new Observation(
          alive
              ? List.of(
                  new Observation.ProcessState(task, List.of(), List.of(task), List.of(), 0, 0))
              : List.of());
    }

    @Override
    public Command.Activity activity(Optional<Command.Activity> earlier) {
      return new Command.Activity(false, Map.of(), 0, 0, 0, 0);
    }

    @Override
    public void lowerPriority(Set<Integer> threads) {}

    @Override
    public long setLimit(int pid, Command.Limit which, long limit) {
      throw new UnsupportedOperationException();
    }

    @Override
    public ProcessTracer tracer() {
      throw new UnsupportedOperationException();
    }

    @Override
    public long memoryLimit() {
      return Long.MAX_VALUE;
    }
  }

  @Override
  public String hostName() {
    return "scripted";
  }

  @Override
  public int slowdown() {
    return 1;
  }

  @Override
  public NodeProcess spawn(Launch launch, ProgramListener listener) {
    Program program = new Program(launch, listener);
    programs.add(program);
    return program;
  }

  @Override
  public NodeNetwork network() {
    return new NodeNetwork(
        "127.0.0.1", "lo", null, Optional.empty(), true, Optional.of("scripted"));
  }

  @Override
  public Optional<RdmaDevice> rdma() {
    return Optional.empty();
  }

  @Override
  public NodeFiles files() {
    return new NodeFiles() {
      @Override
      public Layout layout() {
        return new Layout(
            Path.of("/scratch"),
            true,
            false,
            new KitPrograms(Path.of("/jdk"), Path.of("/kit"), List.of(), List.of(), List.of()),
            Map.of());
      }

      @Override
      public void makeDirectories(List<Path> directories) {}

      @Override
      public void clear(Path directory) {}

      @Override
      public Map<String, Long> list(Path directory) {
        return Map.of();
      }

      @Override
      public String replace(Path file, String text) {
        throw new UnsupportedOperationException();
      }

      @Override
      public void copy(Path file, long mostBytes, Path target) {
        throw new UnsupportedOperationException();
      }
    };
  }

  @Override
  public Optional<String> loss() {
    return loss;
  }

  @Override
  public Duration stolenTime() {
    return Duration.ZERO;
  }

  @Override
  public String debugCommand(int pid) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void reset() {
    resets.incrementAndGet();
    if (resetError.isPresent()) {
      throw new KitException(resetError.get());
    }
  }
}
