package io.github.commskit.agent.internal;

import com.google.gson.Gson;
import io.github.commskit.agent.internal.os.Limits;
import io.github.commskit.agent.internal.os.Reaper;
import io.github.commskit.agent.internal.os.Threads;
import io.github.commskit.agent.internal.os.Visit;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Frame;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Serves the kit's calls, each on its own thread, until the channel ends. */
final class Agent {
  private final Gson gson = new Gson();
  private final Reaper reaper = new Reaper();
  private final Dialer dialer = new Dialer();
  private final ExecutorService workers =
      Executors.newCachedThreadPool(work -> Threads.daemon("call", work));
  private final AtomicInteger resets = new AtomicInteger();
  private final Programs programs;
  private final OutputStream toKit;
  private volatile boolean leaving;

  Agent(OutputStream toKit) {
    this.toKit = toKit;
    this.programs = new Programs(reaper, this::send);
  }

  void serve(InputStream fromKit) throws IOException {
    Limits.forbidCoreFiles();
    reaper.start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::leaveNothing));
    DataInputStream in = new DataInputStream(new BufferedInputStream(fromKit));
    for (Optional<Frame> next = Frame.read(in); next.isPresent(); next = Frame.read(in)) {
      Frame frame = next.get();
      if (frame.kind() == Frame.Kind.STDIN) {
        programs.write(frame.id(), frame.body());
      } else if (frame.kind() == Frame.Kind.STDIN_END) {
        programs.endInput(frame.id());
      } else {
        workers.execute(() -> answer(frame));
      }
    }
  }

  private void answer(Frame call) {
    try {
      send(new Frame(Frame.Kind.RESULT, call.id(), gson.toJson(execute(decode(call.text())))));
    } catch (IOException e) {
      send(
          new Frame(
              Frame.Kind.FAILURE,
              call.id(),
              e.getClass() == IOException.class ? String.valueOf(e.getMessage()) : e.toString()));
    } catch (RuntimeException | ClassNotFoundException e) {
      send(new Frame(Frame.Kind.FAILURE, call.id(), e.toString()));
    }
  }

  private Object decode(String text) throws ClassNotFoundException {
    int space = text.indexOf(' ');
    Class<?> type = Class.forName(Command.class.getName() + "$" + text.substring(0, space));
    return gson.fromJson(text.substring(space + 1), type);
  }

  private Object execute(Object command) throws IOException {
    if (command instanceof Command.Observe observe) {
      return Observer.observe(
          programs.pids(observe.process()), observe.withSockets(), observe.withThreads());
    } else if (command instanceof Command.TakePulse pulse) {
      return Observer.pulse(programs.pids(pulse.processes()));
    } else if (command instanceof Command.CountDescriptors count) {
      return Observer.countDescriptors(programs.pids(count.process()));
    } else if (command instanceof Command.Spawn spawn) {
      return programs.spawn(spawn);
    } else if (command instanceof Command.Signal signal) {
      return programs.signal(signal.process(), signal.signal());
    } else if (command instanceof Command.Kill kill) {
      return programs.kill(kill.process());
    } else if (command instanceof Command.Dial dial) {
      return dialer.dial(dial);
    } else if (command instanceof Command.Converse converse) {
      return dialer.converse(converse);
    } else if (command instanceof Command.SendCrowd crowd) {
      int scenario = resets.get();
      return Visit.network(
          crowd.anchor(), () -> SimulatedRanks.play(crowd, () -> resets.get() == scenario));
    } else if (command instanceof Command.HangUp hangUp) {
      return dialer.hangUp(hangUp.connection());
    } else if (command instanceof Command.RunTool tool) {
      return Tools.run(reaper, tool);
    } else if (command instanceof Command.LimitDescriptors limit) {
      return Limits.limitDescriptors(limit.pid(), limit.limit(), limit.owner());
    } else if (command instanceof Command.SetSysctl sysctl) {
      return Visit.setSysctl(sysctl.anchor(), sysctl.name(), sysctl.value());
    } else if (command instanceof Command.ReadNetFile file) {
      return ProcFiles.read(
          Path.of(
              "/proc",
              file.anchor() == 0 ? "self" : String.valueOf(file.anchor()),
              "net",
              file.name()));
    } else if (command instanceof Command.Locate locate) {
      return locate(locate.variable());
    } else if (command instanceof Command.Reset) {
      resets.incrementAndGet();
      int killed = programs.killAll();
      dialer.hangUpAll();
      return killed;
    }
    throw new IOException("unknown command " + command);
  }

  private static int locate(String variable) throws IOException {
    for (int pid : ProcFiles.numbersIn("/proc")) {
      if (ProcFiles.environment(pid).contains(variable)) {
        return pid;
      }
    }
    throw new IOException("no process has " + variable);
  }

  private void send(Frame frame) {
    try {
      if (!leaving) {
        frame.write(toKit);
      }
    } catch (IOException kitHasGone) {
      // The reading side sees the same, and ends the agent.
    }
  }

  private void leaveNothing() {
    // The kit would take the deaths that follow for crashes of the stack.
    leaving = true;
    try {
      programs.killAll();
    } catch (IOException e) {
      System.err.println(e.getMessage());
    }
  }
}
